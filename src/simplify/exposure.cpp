#include "simplify/exposure.hpp"

#include <algorithm>
#include <memory>

#include "raster/rasteriser.hpp"
#include "simplify/view_sampler.hpp"

namespace splatpack::simplifier {
namespace {

constexpr float kSharpness = 1;
/// With the whole blur, the splats in such small pictures would hide far more of each other than they do on a screen.
constexpr float kBlurShare = 0.2F;
/// Outside a place, this view is cut open, in case there is an inside that the survey did not find.
constexpr uint32_t kCutView = 3;
/// One in so many views of a place is not cut, since it may be looked at from outside too.
constexpr uint32_t kOutsideViewEvery = 8;
/// A splat that no view reached may still show in another.
constexpr float kMinExposure = 0.015F;
/// Each mean starts from one view with this exposure, since a few views leave much unseen by chance.
constexpr float kPriorExposure = 0.3F;

/// More views give a better plan, and four take about half as long as the rest of it. A view of a place has only half
/// of the splats.
uint32_t viewCountFor(const Viewpoints& viewpoints, Quality quality) {
  return (quality == Quality::kBest ? 24 : 4) * (viewpoints.is_place ? 2 : 1);
}

/// Only the light is wanted, and roughly, so splats and pixels end early.
View withCoarseCutoffs(View view) {
  view.sh_degree = 0;
  view.min_transmittance = 0.03F;
  view.squared_reach = 6;
  view.blur_share = kBlurShare;
  return view;
}

/// Adds 1 for each splat that a view does not cut away.
void countInView(const SplatTable& splats, const View& view, float* counts) {
  for (size_t index = 0; index < splats.groups(); ++index, counts += 4) {
    const Vector3 point = Vector3::load(splats.group(index) + field::kPosition) - Vector3::broadcast(view.origin);
    const Int4 is_in = dot(Vector3::broadcast(view.depth), point) >= view.nearest;
    (Float4::load(counts) + select(is_in, Float4(1.0F), 0.0F)).store(counts);
  }
}

/// A splat's ink grows with the square of its size, and this makes it count by the angle that it spans from the eyes
/// instead. The square of that angle would suit only those very eyes, and visitors walk up to what is finely captured.
void weighByNearness(const SplatTable& splats, const Viewpoints& viewpoints, float unit, std::span<float> exposure) {
  for (size_t first = 0; first < splats.count(); first += 4) {
    const Vector3 position = Vector3::load(splats.group(first / 4) + field::kPosition);
    Float4 nearness = 0.0F;
    for (const auto& eye : viewpoints.eyes) {
      const Vector3 offset = position - Vector3::broadcast(eye);
      nearness = nearness + viewpoints.nearness(dot(offset, offset));
    }
    const Vector3 scale = Vector3::load(splats.group(first / 4) + field::kScale) * (1 / unit);
    const Float4 squared_size = dot(scale, scale) * (1.0F / 3) + 0.02F;
    const Float4 weight = clamp(sqrt(nearness / squared_size) * (unit / viewpoints.spacing), 1e-10F, 1e3F);
    const auto weights = std::bit_cast<std::array<float, 4>>(weight);
    for (size_t i = first; i < std::min(first + 4, splats.count()); ++i) exposure[i] *= weights[i - first];
  }
}

}  // namespace

Status measureExposure(const SplatTable& splats, const Viewpoints& viewpoints, float unit, bool antialiased,
                       Quality quality, std::span<float> exposure) {
  const ViewSampler view_sampler(splats, kSharpness, antialiased);
  const auto tile = std::make_unique<Tile>();
  Rasteriser rasteriser;
  Buffer<float> counts;
  SPLATPACK_TRY(counts.allocate(exposure.size()));
  std::ranges::fill(exposure, 0.0F);
  for (uint32_t number = 0; number < viewCountFor(viewpoints, quality); ++number) {
    View view = withCoarseCutoffs(view_sampler.view(number));
    if (viewpoints.is_place && number % kOutsideViewEvery != 0)
      view.nearest = view_sampler.eyeDepth(number, splats, viewpoints);
    countInView(splats, view, counts.data());
    if (!viewpoints.is_place && number == kCutView) view.nearest = view_sampler.cutDepth(number, splats);
    SPLATPACK_TRY(rasteriser.begin(splats, view));
    for (size_t index = 0; index < rasteriser.tileCount(); ++index) {
      if (!rasteriser.isEmpty(index)) rasteriser.draw(index, *tile, {.exposure = exposure.data()});
    }
  }
  for (size_t splat = 0; splat < exposure.size(); ++splat) {
    exposure[splat] = kMinExposure + std::min(1.0F, (exposure[splat] + kPriorExposure) / (counts[splat] + 1));
  }
  if (viewpoints.is_place) weighByNearness(splats, viewpoints, unit, exposure);
  return {};
}

}  // namespace splatpack::simplifier
