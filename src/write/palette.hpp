#pragma once

#include <functional>

#include "write/vectors.hpp"

namespace splatpack {

/// The SH vectors of some splats, as f16 in the order of a block's row.
struct ShRows {
  size_t count = 0;
  int sh_degree = 0;
  /// The largest magnitude of any value.
  float peak = 0;
  /// 16 bytes past a row can be read.
  std::function<const uint8_t*(uint32_t)> row;
  /// How much each splat's error counts.
  Weights weights{};
};

/// A palette of SH vectors by weighted k-means, in time proportional to the number of splats. Nothing is random.
///
/// This is the part that needs the scene. The searches need only `Vectors`, so `searchPalette` has them made by tasks:
/// 1. `bisect` the `sample()`, and give the result to `centres()` and `sampleLabels()`.
/// 2. For each round of Lloyd's method, improve `sampleLabels()` through a `CentreIndex`, and call `moveCentres`.
/// 3. Call `startLabels`. Unless the sample is the whole scene, improve `labels()` for what `quantize` gives.
/// 4. Call `dropUnused`, after which labels are final, and `average` every splat, after which entries are.
class Palette {
 public:
  /// For at least one row. The rows and their weights must outlast the palette.
  Status open(ShRows rows, size_t max_entries);

  /// Splats with more weight are more likely to be in the sample. Its own weights make up for that, and average 1.
  Vectors& sample() { return sample_; }
  Weights sampleWeights() const { return sample_weights_.span(); }
  /// Converts a mean squared distance between a splat's SH and its entry to the sum that `bisect` measures.
  double errorInSample(double mean_square) const {
    return mean_square * unit_ * unit_ * static_cast<double>(sample_.count());
  }
  std::span<uint32_t> sampleLabels() { return sample_labels_.span(); }
  Vectors& centres() { return centres_; }
  Status moveCentres() { return moveToMeans(sample_, sampleWeights(), sample_labels_.span(), centres_); }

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
  Status chooseSample(size_t count);
  Float4 loadSh(const uint8_t* row, size_t column) const;

  ShRows rows_;
  size_t values_ = 0;
  /// From SH values to the integers of `Vectors`.
  float unit_ = 1;

  /// The splat that each row of the sample is.
  Buffer<uint32_t> sampled_;
  Buffer<float> sample_weights_;
  Vectors sample_;
  Buffer<uint32_t> sample_labels_;
  Vectors centres_;
  Buffer<uint32_t> labels_;
  size_t size_ = 0;
  Means means_;
};

}  // namespace splatpack
