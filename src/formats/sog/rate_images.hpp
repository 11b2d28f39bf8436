#pragma once

#include "formats/sog/rate_layout.hpp"
#include "formats/sog/rate_palette.hpp"
#include "formats/webp/lossless_writer.hpp"
#include "rate/canonical.hpp"

namespace splatpack::sog {

/// Chooses the pixels of a SOG's splats, each by its error and by what it costs under WebP's prediction.
///
/// Each band of rows is rounded three times. The first two passes take a sample of the rows, and only learn what each
/// byte costs.
class RateImages {
 public:
  enum Image { kMeansLow, kMeansHigh, kQuats, kScales, kColors, kLabels, kImageCount };

  static webp::Prediction predictionOf(Image image);

  /// The first two arguments must outlive it.
  RateImages(const rate::WeighedSplats& weighed, const RatePalette& palette, float price, int version)
      : weighed_(weighed), palette_(palette), price_(price), version_(version) {}

  /// If `has_coarse_steps`, the codebooks and the grid of positions are no finer than these splats need. The other
  /// arguments are those of `RateLayout::arrange`.
  Status open(std::span<const uint32_t> ids, std::span<const uint32_t> runs, bool has_coarse_steps, Drift& drift);

  /// Rounds the next rows, which have about `splats` splats, and writes what a reader will get into `decoded`. Returns
  /// whether any rows are left.
  bool roundRows(size_t splats, raster::SplatTable& decoded);

  std::span<const uint32_t> pixels(Image image) const { return pixels_[image].span(); }
  size_t width() const { return layout_.size.width; }
  std::span<const uint32_t> bandStarts() const { return layout_.band_starts; }
  Meta meta() const;

 private:
  /// The bytes of one pixel while they are chosen, and their predictions.
  class Pixel;

  /// The shortest steps that are of use.
  struct MinSteps {
    std::array<float, 3> position{};
    float log_scale = 0;
    float color = 0;
  };

  MinSteps findMinSteps(std::span<const uint32_t> ids) const;
  void chooseCodebooks(const MinSteps& min_steps);
  void learnBand(size_t first_row, size_t end_row);
  void roundRow(size_t row, raster::SplatTable* decoded);
  /// Each of these replaces some of the splat's values with the rounded ones.
  void roundPosition(size_t at, rate::CanonicalSplat& splat);
  void roundRotation(size_t at, rate::CanonicalSplat& splat);
  void roundScale(size_t at, rate::CanonicalSplat& splat);
  void roundColor(size_t at, rate::CanonicalSplat& splat);
  /// The mean colour that a splat's SH has lost in the palette, over the directions from which it is seen.
  std::array<float, 3> lostColor(uint32_t id) const;

  const rate::WeighedSplats& weighed_;
  const RatePalette& palette_;
  float price_;
  int version_;
  RateLayout layout_;
  rate::EvenCodebook log_scales_;
  rate::EvenCodebook::Values scales_{};
  /// Of the SH coefficient of degree 0.
  rate::EvenCodebook colors_;
  std::array<Buffer<uint32_t>, kImageCount> pixels_;
  std::array<std::array<rate::Channel, 4>, kLabels> channels_;
  /// What the colours before this splat have lacked, in multiples of their own steps.
  std::array<float, 3> color_debt_{};
  float peak_opacity_ = 0;
  size_t next_row_ = 0;
};

}  // namespace splatpack::sog
