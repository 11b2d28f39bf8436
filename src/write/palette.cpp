#include "write/palette.hpp"

#include "write/bisect.hpp"

namespace splatpack {
namespace {

constexpr size_t kLeastSample = 1 << 16;
constexpr size_t kSamplesPerEntry = 8;
constexpr int kRounds = 3;
constexpr size_t kStepPoints = 1 << 16;
/// Searching sees values no larger than this, so that one wild coefficient does not make all others round to zero.
constexpr float kSearchRange = 8;

}  // namespace

Float4 Palette::loadSh(uint32_t id, size_t column) const {
  const Int4 real = Int4(0, 1, 2, 3) < static_cast<int32_t>(values_ - column);
  return fromHalf(loadShorts(store_->shRow(id) + 2 * column) & real);
}

void Palette::quantize(uint32_t id, int16_t* row) const {
  for (size_t i = 0; i < values_; i += 4) {
    storeShorts(row + i, roundToInt(clamp(loadSh(id, i) * unit_, -Vectors::kLargest, Vectors::kLargest)));
  }
}

Status Palette::open(const SplatStore& store, std::span<const uint32_t> ids, size_t most_entries) {
  store_ = &store;
  ids_ = ids;
  values_ = shValues(store.shDegree());
  most_entries_ = std::min(most_entries, ids.size());
  unit_ = Vectors::kLargest / std::clamp(store.shPeak(), 1e-6F, kSearchRange);
  rounds_left_ = kRounds;
  const size_t count = std::min(ids.size(), std::max(kLeastSample, kSamplesPerEntry * most_entries_));
  SPLATPACK_TRY(sample_.allocate(count, values_));
  for (size_t i = 0; i < count; ++i) quantize(ids[uint64_t{i} * ids.size() / count], sample_.row(i));
  return {};
}

Result<bool> Palette::step() {
  if (centres_.count() == 0) {
    SPLATPACK_TRY(seed());
  } else if (rounds_left_ > 0) {
    SPLATPACK_TRY(refine());
  } else if (sample_.count() < ids_.size() && done_ < ids_.size()) {
    SPLATPACK_TRY(labelOthers());
  } else {
    if (sample_.count() == ids_.size()) labels_ = std::move(sample_labels_);
    SPLATPACK_TRY(finish());
    return false;
  }
  return true;
}

Status Palette::seed() {
  SPLATPACK_TRY(bisect(sample_, most_entries_, SplitOrder::kByError, sample_labels_, centres_));
  // Every different vector of the sample has an entry of its own, as in a scene that was a SOG before.
  if (centres_.count() < most_entries_) rounds_left_ = 0;
  return {};
}

Status Palette::refine() {
  if (done_ == 0) SPLATPACK_TRY(index_.build(centres_));
  const size_t count = std::min(kStepPoints, sample_.count() - done_);
  SPLATPACK_TRY(index_.improve(sample_, done_, sample_labels_.span().subspan(done_, count)));
  done_ += count;
  if (done_ < sample_.count()) return {};
  done_ = 0;
  --rounds_left_;
  return moveToMeans(sample_, sample_labels_.span(), centres_);
}

Status Palette::labelOthers() {
  if (done_ == 0) {
    SPLATPACK_TRY(index_.build(centres_));
    SPLATPACK_TRY(labels_.allocate(ids_.size()));
    std::ranges::fill(labels_.span(), kNoLabel);
    for (size_t i = 0; i < sample_.count(); ++i)
      labels_[uint64_t{i} * ids_.size() / sample_.count()] = sample_labels_[i];
  }
  Vectors points;
  SPLATPACK_TRY(points.allocate(std::min(kStepPoints, ids_.size() - done_), values_));
  for (size_t i = 0; i < points.count(); ++i) quantize(ids_[done_ + i], points.row(i));
  done_ += points.count();
  return index_.improve(points, 0, labels_.span().subspan(done_ - points.count(), points.count()));
}

Status Palette::finish() {
  SPLATPACK_TRY(means_.allocate(centres_.count(), centres_.width()));
  for (size_t i = 0; i < ids_.size(); ++i)
    means_.add(labels_[i], [&](size_t column) { return loadSh(ids_[i], column); });

  // Entries that ended with no splat are left out.
  Buffer<uint32_t> renamed;
  SPLATPACK_TRY(renamed.allocate(centres_.count()));
  uint32_t size = 0;
  for (size_t label = 0; label < centres_.count(); ++label) {
    renamed[label] = size;
    size += means_.count(label) > 0;
  }
  SPLATPACK_TRY(used_.allocate(size));
  for (uint32_t& label : labels_.span()) {
    used_[renamed[label]] = label;
    label = renamed[label];
  }
  return {};
}

}  // namespace splatpack
