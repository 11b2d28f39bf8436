#include "simplify/contrast.hpp"

#include <algorithm>
#include <memory>

#include "raster/rasteriser.hpp"
#include "simplify/view_sampler.hpp"

namespace splatpack::simplifier {
namespace {

constexpr uint32_t kViews = 12;
constexpr float kSharpness = 1;
constexpr float kBlurShare = 0.5F;
/// A pixel that lets more light through than this shows the background, whose colour is not known.
constexpr float kOpaqueTransmittance = 0.02F;
constexpr float kBackgroundContrast = 0.25F;
/// Each splat starts from the cell's mean, with the weight of this many pixels.
constexpr float kPriorPixels = 0.05F;

/// What lies behind a splat in a quad.
struct Behind {
  Vector3 color;
  /// The share of it that is the background.
  Float4 background;
};

/// Goes through a tile from back to front, and adds to each splat's sums of contrast and of pixels.
void addTile(const Tile& tile, const Tape& tape, std::span<const Footprint> footprints, std::span<Behind> all_behind,
             std::span<float> contrast, std::span<float> pixels) {
  for (size_t index = 0; index < kTileQuads; ++index) {
    // The splats that an opaque pixel hides were not drawn, and are taken to have its colour.
    const Tile::Quad& quad = tile.quad(index);
    const Float4 background = select(quad.transmittance > kOpaqueTransmittance, Float4(1.0F), 0.0F);
    all_behind[index] = {quad.color * (1.0F - background), background};
  }
  for (size_t record = tape.record_count; record-- > 0;) {
    const auto [splat, end] = tape.records[record];
    const Vector3 color{footprints[splat].red, footprints[splat].green, footprints[splat].blue};
    Float4 sum = 0.0F, total = 0.0F;
    for (size_t i = record > 0 ? tape.records[record - 1].end : 0; i < end; ++i) {
      const auto [alpha, weight] = tape.fragments[i];
      Behind& behind = all_behind[tape.quads[i]];
      const Vector3 difference = color - behind.color;
      sum = sum + weight * (dot(difference, difference) + behind.background * behind.background * kBackgroundContrast);
      total = total + weight;
      // The floor keeps the share from becoming subnormal, which is slow.
      behind = {behind.color + difference * alpha, max(behind.background * (1.0F - alpha), 1e-5F)};
    }
    contrast[splat] += sumOf(sum);
    pixels[splat] += sumOf(total);
  }
}

}  // namespace

Status measureContrast(const SplatTable& splats, bool antialiased, std::span<float> contrast) {
  const ViewSampler view_sampler(splats, kSharpness, antialiased);
  const auto tile = std::make_unique<Tile>();
  Rasteriser rasteriser;
  Tape tape;
  Buffer<Behind> behind;
  Buffer<float> pixels;
  SPLATPACK_TRY(tape.allocate());
  SPLATPACK_TRY(behind.allocate(kTileQuads));
  SPLATPACK_TRY(pixels.allocate(contrast.size()));
  std::ranges::fill(contrast, 0.0F);
  for (uint32_t number = 0; number < kViews; ++number) {
    View view = view_sampler.view(number);
    view.squared_reach = 6;
    view.blur_share = kBlurShare;
    SPLATPACK_TRY(rasteriser.begin(splats, view));
    for (size_t index = 0; index < rasteriser.tileCount(); ++index) {
      if (rasteriser.isEmpty(index)) continue;
      rasteriser.draw(index, *tile, {.tape = &tape});
      addTile(*tile, tape, rasteriser.footprints(), behind.span(), contrast, pixels.span());
    }
  }

  double sum = 0;
  double count = 0;
  for (size_t splat = 0; splat < contrast.size(); ++splat) {
    if (!(pixels[splat] > 0)) continue;
    // Colours have no limit, and one absurd splat must not spoil the mean.
    contrast[splat] = std::min(3 * pixels[splat], contrast[splat]);
    sum += contrast[splat] / pixels[splat];
    ++count;
  }
  const auto mean = static_cast<float>(sum / std::max(count, 1.0));
  for (size_t splat = 0; splat < contrast.size(); ++splat) {
    contrast[splat] =
        pixels[splat] > 0 ? (contrast[splat] + kPriorPixels * mean) / (pixels[splat] + kPriorPixels) : mean;
  }
  return {};
}

}  // namespace splatpack::simplifier
