#pragma once

#include "splat/drift.hpp"
#include "splat/sanitize.hpp"
#include "write/codebook.hpp"
#include "write/palette.hpp"

namespace splatpack::sog {

/// In version 3, the alpha byte of α = 1.
inline constexpr float kUnitAlphaCode = 204;

/// Steps that are coarser than the format's own, which make the images compress better. The default adds none.
struct Rounding {
  /// As a share of the width of the file's narrower splats.
  float position = 0;
  /// In hundredths.
  int log_scale = 0;
  int dc = 0;
  /// In codes of version 2.
  int rotation = 1;
  int alpha = 1;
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
  Status open(const SplatStore& store, int version, const Rounding& rounding = {});

  void analyze(size_t first, size_t count);
  void fit();

  void listPoints(size_t first, size_t count, Point* points) const;
  /// For each pixel, its splat.
  std::span<uint32_t> order() { return order_.span(); }

  Status openPalette(size_t max_entries) { return palette_.open(*store_, max_entries); }
  Palette& palette() { return palette_; }
  Status fitPalette();

  /// Writes `count` pixels of each image from `first`, each image `stride` pixels after the last. May touch three more.
  void drawSplats(size_t first, size_t count, size_t stride, Drift& drift, uint32_t* pixels) const;
  void drawLabels(size_t first, size_t count, uint32_t* pixels);
  /// Writes a pixel for each coefficient of `count` entries from `first`.
  void drawCentroids(size_t first, size_t count, uint32_t* pixels) const;

  /// Of the centres in log space: the least corner, then the greatest. Far from zero, f32 could not tell them apart.
  const std::array<double, 6>& meanBounds() const { return mean_bounds_; }
  float peakOpacity() const { return peak_opacity_; }
  const Codebook& scales() const { return scales_; }
  const Codebook& colors() const { return colors_; }
  const Codebook& sh() const { return sh_; }

 private:
  static constexpr int kWidthBins = 256;

  void countWidths(const Block& block);
  double positionStep() const;
  /// The 16-bit codes of four coordinates, and how far each moves its own.
  Int4 meanCodes(size_t axis, const float* coordinates, Float4& errors) const;
  std::array<Int4, kSplatImageCount> splatPixels(const Block& block, size_t splat, Drift& drift) const;

  const SplatStore* store_ = nullptr;
  int version_ = 2;
  Rounding rounding_;
  /// How many visible splats have each width, which is their middle scale.
  std::array<uint32_t, kWidthBins> widths_{};
  Buffer<uint32_t> order_;
  Bounds centres_;
  std::array<double, 6> mean_bounds_{};
  float peak_opacity_ = 0;
  Codebook scales_;
  Codebook colors_;
  Codebook sh_;
  Palette palette_;
};

}  // namespace splatpack::sog
