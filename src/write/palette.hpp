#pragma once

#include "write/store.hpp"
#include "write/vectors.hpp"

namespace splatpack {

/// A palette of SH vectors by k-means, in time proportional to the number of splats. Nothing is random.
///
/// This is the part that needs the scene. The searches need only `Vectors`, so `searchPalette` has them made by tasks:
/// 1. `bisect` the `sample()`, and give the result to `centres()` and `sampleLabels()`.
/// 2. For each round of Lloyd's method, improve `sampleLabels()` through a `CentreIndex`, and call `moveCentres`.
/// 3. Call `startLabels`. Unless the sample is the whole scene, improve `labels()` for what `quantize` gives.
/// 4. Call `dropUnused`, after which labels are final, and `average` every splat, after which entries are.
class Palette {
 public:
  /// For a store that holds f16 SH, and at least one splat. It must outlast the palette.
  Status open(const SplatStore& store, size_t max_entries);

  Vectors& sample() { return sample_; }
  std::span<uint32_t> sampleLabels() { return sample_labels_.span(); }
  Vectors& centres() { return centres_; }
  Status moveCentres() { return moveToMeans(sample_, sample_labels_.span(), centres_); }

  Status startLabels();
  /// Writes rows as the sample has them, for `count` splats from `first`.
  void quantize(size_t first, size_t count, int16_t* rows) const;
  /// One for each splat.
  std::span<uint32_t> labels() { return labels_.span(); }

  Status dropUnused();
  void average(size_t first, size_t count);

  /// Less than was asked for if there are fewer different vectors.
  size_t size() const { return size_; }
  /// In the order of a block's row.
  std::span<const float> entry(size_t label) const { return {means_.row(label), values_}; }

 private:
  Float4 loadSh(size_t id, size_t column) const;
  /// Which splat a row of the sample is.
  size_t sampled(size_t row) const { return static_cast<size_t>(uint64_t{row} * store_->count() / sample_.count()); }

  const SplatStore* store_ = nullptr;
  size_t values_ = 0;
  /// From SH values to the integers of `Vectors`.
  float unit_ = 1;

  Vectors sample_;
  Buffer<uint32_t> sample_labels_;
  Vectors centres_;
  Buffer<uint32_t> labels_;
  size_t size_ = 0;
  Means means_;
};

}  // namespace splatpack
