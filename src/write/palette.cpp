#include "write/palette.hpp"

namespace splatpack {
namespace {

constexpr size_t kMinSample = 1 << 16;
constexpr size_t kSamplesPerEntry = 8;
/// Searching sees values no larger than this, so that one wild coefficient does not make all others round to zero.
constexpr float kSearchRange = 8;

}  // namespace

Float4 Palette::loadSh(size_t id, size_t column) const {
  const Int4 real = Int4(0, 1, 2, 3) < static_cast<int32_t>(values_ - column);
  return fromHalf(loadShorts(store_->shRow(id) + 2 * column) & real);
}

void Palette::quantize(size_t first, size_t count, int16_t* rows) const {
  for (size_t id = first; id < first + count; ++id) {
    for (size_t i = 0; i < values_; i += 4, rows += 4) {
      storeShorts(rows, roundToInt(clamp(loadSh(id, i) * unit_, -Vectors::kLargest, Vectors::kLargest)));
    }
  }
}

Status Palette::open(const SplatStore& store, size_t max_entries) {
  store_ = &store;
  values_ = shValues(store.shDegree());
  unit_ = Vectors::kLargest / std::clamp(store.shPeak(), 1e-6F, kSearchRange);
  const size_t count = std::min(store.count(), std::max(kMinSample, kSamplesPerEntry * max_entries));
  SPLATPACK_TRY(sample_.allocate(count, values_));
  for (size_t row = 0; row < count; ++row) quantize(sampled(row), 1, sample_.row(row));
  return sample_labels_.allocate(count);
}

Status Palette::startLabels() {
  SPLATPACK_TRY(labels_.allocate(store_->count()));
  std::ranges::fill(labels_.span(), kNoLabel);
  for (size_t row = 0; row < sample_.count(); ++row) labels_[sampled(row)] = sample_labels_[row];
  return {};
}

Status Palette::dropUnused() {
  Buffer<uint32_t> renamed;
  SPLATPACK_TRY(renamed.allocate(centres_.count()));
  for (const uint32_t label : labels_.span()) renamed[label] = 1;
  uint32_t used = 0;
  for (uint32_t& name : renamed.span()) used += std::exchange(name, used);
  for (uint32_t& label : labels_.span()) label = renamed[label];
  size_ = used;
  return means_.allocate(size_, centres_.width());
}

void Palette::average(size_t first, size_t count) {
  for (size_t i = first; i < first + count; ++i) {
    means_.add(labels_[i], [&](size_t column) { return loadSh(i, column); });
  }
}

}  // namespace splatpack
