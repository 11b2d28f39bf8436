#include "simplify/exposure.hpp"

#include <algorithm>
#include <memory>

#include "raster/rasteriser.hpp"
#include "simplify/studio.hpp"

namespace splatpack::simplifier {
namespace {

/// The last is cut open. Twelve views gain 0.1 dB, and double the time of a plan.
constexpr uint32_t kViews = 4;
constexpr float kSharpness = 1;
/// A splat that no view reached may still show in another.
constexpr float kLeastExposure = 0.02F;

/// Only the light is wanted, and roughly, so splats and pixels end early.
View roughened(View view) {
  view.sh_degree = 0;
  view.least_light = 0.03F;
  view.squared_reach = 6;
  return view;
}

}  // namespace

Status measureExposure(const SplatTable& splats, bool antialiased, std::span<float> exposure) {
  const Studio studio(splats, kSharpness, antialiased);
  const auto tile = std::make_unique<Tile>();
  Rasteriser rasteriser;
  std::ranges::fill(exposure, 0.0F);
  for (uint32_t number = 0; number < kViews; ++number) {
    View view = roughened(studio.view(number));
    if (number == kViews - 1) view.nearest = studio.cutDepth(number, splats);
    SPLATPACK_TRY(rasteriser.begin(splats, view));
    for (size_t index = 0; index < rasteriser.tileCount(); ++index) {
      if (!rasteriser.isEmpty(index)) rasteriser.draw(index, *tile, {.exposure = exposure.data()});
    }
  }
  for (float& value : exposure) value = kLeastExposure + value / kViews;
  return {};
}

}  // namespace splatpack::simplifier
