#pragma once

#include "write/quantize.hpp"

namespace splatpack {

/// The label of a vector that is in no cluster yet.
inline constexpr uint32_t kNoLabel = UINT32_MAX;

/// Rows of 16-bit integers, for clustering: one SIMD instruction multiplies eight of them, and adds the pairs.
class Vectors {
 public:
  static constexpr size_t kMaxWidth = shValues(4);
  /// Within this, `|c|²/2 - x·c` fits in 32 bits at any width.
  static constexpr float kLargest = 4095;

  /// Rows are padded with zeros to a multiple of four.
  Status allocate(size_t count, size_t values) {
    count_ = count;
    width_ = roundUp<size_t>(values, 4);
    return numbers_.allocate(uint64_t{count} * width_);
  }

  size_t count() const { return count_; }
  size_t width() const { return width_; }
  MutableBytes bytes() { return asBytes(numbers_.span()); }
  int16_t* row(size_t index) { return numbers_.data() + index * width_; }
  const int16_t* row(size_t index) const { return numbers_.data() + index * width_; }
  Float4 load(size_t index, size_t column) const { return toFloat(loadShorts(row(index) + column)); }

 private:
  size_t count_ = 0;
  size_t width_ = 0;
  Buffer<int16_t> numbers_;
};

/// How much each row counts. If the list is empty, all count as 1. No weight is zero.
using Weights = std::span<const float>;

inline float weightOf(Weights weights, size_t row) { return weights.empty() ? 1 : weights[row]; }

/// The weighted mean of each cluster, kept current as rows are added, so that rows that are all alike give their own
/// value.
class Means {
 public:
  Status allocate(size_t clusters, size_t width) {
    width_ = width;
    SPLATPACK_TRY(weights_.allocate(clusters));
    return means_.allocate(uint64_t{clusters} * width);
  }

  /// `four(column)` gives the row's values from that column on.
  template <typename Four>
  void add(size_t cluster, float weight, const Four& four) {
    weights_[cluster] += weight;
    const auto share = static_cast<float>(weight / weights_[cluster]);
    float* mean = means_.data() + cluster * width_;
    for (size_t i = 0; i < width_; i += 4) lerp(Float4::load(mean + i), four(i), share).store(mean + i);
  }

  double weight(size_t cluster) const { return weights_[cluster]; }
  const float* row(size_t cluster) const { return means_.data() + cluster * width_; }

 private:
  size_t width_ = 0;
  Buffer<double> weights_;
  Buffer<float> means_;
};

/// Sets `centres` to the mean of the points of each label. A label that no point has keeps its centre.
inline Status moveToMeans(const Vectors& points, Weights weights, std::span<const uint32_t> labels, Vectors& centres) {
  Means means;
  SPLATPACK_TRY(means.allocate(centres.count(), points.width()));
  for (size_t i = 0; i < labels.size(); ++i)
    means.add(labels[i], weightOf(weights, i), [&](size_t column) { return points.load(i, column); });
  for (size_t label = 0; label < centres.count(); ++label) {
    if (means.weight(label) == 0) continue;
    for (size_t i = 0; i < centres.width(); i += 4) {
      storeShorts(centres.row(label) + i, roundToInt(Float4::load(means.row(label) + i)));
    }
  }
  return {};
}

}  // namespace splatpack
