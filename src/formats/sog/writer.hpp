#pragma once

#include "splat/drift.hpp"
#include "splat/sanitize.hpp"
#include "write/codebook.hpp"
#include "write/palette.hpp"
#include "write/store.hpp"

namespace splatpack::sog {

/// In version 3, the alpha byte of α = 1.
inline constexpr float kUnitAlphaCode = 204;

/// The 65,536 steps along each axis that a SOG's centres lie on. They are even in log space, where a coordinate p is
/// `sign(p)·ln(1 + |p|)`.
class MeanGrid {
 public:
  static constexpr int kLargestCode = 65535;

  MeanGrid() = default;
  explicit MeanGrid(const Bounds& centres);

  /// Moves the upper bound of an axis out, until its steps are up to `length` long.
  void coarsen(size_t axis, float length);

  /// In log space: the least corner, then the greatest. Far from zero, f32 could not tell them apart.
  const std::array<double, 6>& bounds() const { return bounds_; }
  /// A fraction, which lies outside the range of codes for a coordinate outside the bounds.
  double codeOf(size_t axis, float coordinate) const;
  float coordinateOf(size_t axis, int code) const;
  /// The length of one step near a coordinate.
  float stepAt(size_t axis, float coordinate) const {
    return static_cast<float>(step(axis)) * (1 + std::abs(coordinate));
  }
  /// The nearest codes of four coordinates, and how far each moves its own.
  Int4 nearestCodes(size_t axis, const float* coordinates, Float4& errors) const;

 private:
  double step(size_t axis) const { return (bounds_[3 + axis] - bounds_[axis]) / kLargestCode; }

  std::array<double, 6> bounds_{};
};

/// Makes the pixels and the numbers of one SOG, of version 2 or 3, a run of splats at a time.
///
/// `analyze` every splat, then `fit`. Put the points of `listPoints` in order, and give their ids to `order()`.
/// Then the splats can be drawn. Once the `palette()` is made, so can labels, and after `fitPalette`, centroids.
class ImageWriter {
 public:
  /// The images that `drawSplats` makes.
  enum Image { kMeansLow, kMeansHigh, kQuats, kScales, kColors, kSplatImageCount };

  /// Splats are ordered down to runs this short, so that neighbouring pixels are alike and compress well.
  static constexpr size_t kOrderRun = 1;

  static SplatStore::FormatLimits storeLimits(int version);

  /// For a store of `storeLimits(version)` with at least one splat, which must outlast the writer.
  Status open(const SplatStore& store, int version);

  void analyze(size_t first, size_t count);
  /// The codebooks of scales and colours get up to `max_values` values.
  void fit(size_t max_values = Codebook::kSize);

  void listPoints(size_t first, size_t count, Point* points) const;
  /// For each pixel, its splat.
  std::span<uint32_t> order() { return order_.span(); }

  /// If `is_weighted`, splats that show more have more say in the palette.
  Status openPalette(size_t max_entries, bool is_weighted);
  Palette& palette() { return palette_; }
  Status fitPalette();

  /// Writes `count` pixels of each image from `first`, each image `stride` pixels after the last. May touch three more.
  void drawSplats(size_t first, size_t count, size_t stride, Drift& drift, uint32_t* pixels) const;
  void drawLabels(size_t first, size_t count, uint32_t* pixels);
  /// Writes a pixel for each coefficient of `count` entries from `first`.
  void drawCentroids(size_t first, size_t count, uint32_t* pixels) const;

  const MeanGrid& grid() const { return grid_; }
  float peakOpacity() const { return peak_opacity_; }
  const Codebook& scales() const { return scales_; }
  const Codebook& colors() const { return colors_; }
  const Codebook& sh() const { return sh_; }

 private:
  std::array<Int4, kSplatImageCount> splatPixels(const Block& block, size_t splat, Drift& drift) const;

  const SplatStore* store_ = nullptr;
  int version_ = 2;
  Buffer<uint32_t> order_;
  Bounds centres_;
  MeanGrid grid_;
  float peak_opacity_ = 0;
  Codebook scales_;
  Codebook colors_;
  Codebook sh_;
  Buffer<float> palette_weights_;
  Palette palette_;
};

}  // namespace splatpack::sog
