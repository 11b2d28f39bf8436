#include "write/palette.hpp"

namespace splatpack {
namespace {

constexpr size_t kMinSample = 1 << 13;
constexpr size_t kSamplesPerEntry = 8;
/// Searching sees values no larger than this, so that one wild coefficient does not make all others round to zero.
constexpr float kSearchRange = 8;

}  // namespace

Float4 Palette::loadSh(const uint8_t* row, size_t column) const {
  const Int4 real = Int4(0, 1, 2, 3) < static_cast<int32_t>(values_ - column);
  return fromHalf(loadShorts(row + 2 * column) & real);
}

void Palette::quantize(size_t first, size_t count, int16_t* rows) const {
  for (size_t id = first; id < first + count; ++id) {
    const uint8_t* row = rows_.row(id);
    for (size_t i = 0; i < values_; i += 4, rows += 4) {
      storeShorts(rows, roundToInt(clamp(loadSh(row, i) * unit_, -Vectors::kLargest, Vectors::kLargest)));
    }
  }
}

// A splat is chosen with the probability `weight / threshold`, or for certain if that is above 1.
Status Palette::chooseSample(size_t count) {
  constexpr int kThresholdRounds = 6;
  const auto weight_of = [&](size_t id) -> double { return weightOf(rows_.weights, id); };
  double threshold = count < rows_.count ? kInfinity : 0;
  for (int round = 0; round < kThresholdRounds && threshold > 0; ++round) {
    double uncertain_weight = 0;
    size_t certain = 0;
    for (size_t id = 0; id < rows_.count; ++id) {
      certain += weight_of(id) >= threshold;
      uncertain_weight += weight_of(id) >= threshold ? 0 : weight_of(id);
    }
    if (certain < count) threshold = uncertain_weight / static_cast<double>(count - certain);
  }

  SPLATPACK_TRY(sampled_.allocate(count));
  SPLATPACK_TRY(sample_weights_.allocate(count));
  size_t size = 0;
  double owed = 0.5;
  double total = 0;
  for (uint32_t id = 0; id < rows_.count && size < count; ++id) {
    owed += weight_of(id) >= threshold ? 1 : weight_of(id) / threshold;
    if (owed < 1) continue;
    --owed;
    sampled_[size++] = id;
    total += std::max(weight_of(id), threshold);
  }
  sampled_.shorten(size);
  sample_weights_.shorten(size);
  for (size_t row = 0; row < size; ++row) {
    const double share = std::max(weight_of(sampled_[row]), threshold) / total;
    sample_weights_[row] = static_cast<float>(std::max(share * static_cast<double>(size), 1e-12));
  }
  return {};
}

Status Palette::open(ShRows rows, size_t max_entries) {
  rows_ = std::move(rows);
  values_ = shValues(rows_.sh_degree);
  unit_ = Vectors::kLargest / std::clamp(rows_.peak, 1e-6F, kSearchRange);
  SPLATPACK_TRY(chooseSample(std::min(rows_.count, std::max(kMinSample, kSamplesPerEntry * max_entries))));
  SPLATPACK_TRY(sample_.allocate(sampled_.size(), values_));
  for (size_t row = 0; row < sampled_.size(); ++row) quantize(sampled_[row], 1, sample_.row(row));
  return sample_labels_.allocate(sampled_.size());
}

Status Palette::startLabels() {
  SPLATPACK_TRY(labels_.allocate(rows_.count));
  std::ranges::fill(labels_.span(), kNoLabel);
  for (size_t row = 0; row < sample_.count(); ++row) labels_[sampled_[row]] = sample_labels_[row];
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
    const uint8_t* row = rows_.row(i);
    means_.add(labels_[i], weightOf(rows_.weights, i), [&](size_t column) { return loadSh(row, column); });
  }
}

}  // namespace splatpack
