#include "simplify/refit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace splatpack::simplifier {
namespace {

/// A fit takes this many steps, times the share of the splats that it has to do without.
constexpr float kMaxFittingSteps = 88;
constexpr uint32_t kMinFittingSteps = 24;
constexpr uint32_t kMeasuringSteps = 4;
constexpr float kSharpness = 1.8F;
/// Views are zoomed by up to this many octaves either way, so that no one grid of pixels is learnt.
constexpr float kZoomOctaves = 0.5F;
/// With this share of the blur, a view is a sample of a closer one's pixels, in which thin splats are as thin as they
/// are. A scene that has no viewpoints is a level of detail, which is drawn only from far enough for the whole blur.
constexpr float kCloseBlurShare = 0.35F;

}  // namespace

Status Refit::begin(const SplatTable& original, const MergedCell& merged, const Viewpoints& viewpoints,
                    bool antialiased, float max_opacity) {
  viewpoints_ = &viewpoints;
  original_ = &original;
  merged_ = &merged;
  ratio_ = static_cast<float>(merged.splats.count()) / static_cast<float>(original.count());
  fitting_steps_ = std::max(kMinFittingSteps, static_cast<uint32_t>(kMaxFittingSteps * (1 - ratio_)));
  view_sampler_.emplace(original, kSharpness, antialiased);
  SPLATPACK_TRY(fitted_.copyFrom(merged.splats));
  SPLATPACK_TRY(error_.allocate());
  SPLATPACK_TRY(original_shown_.allocate(4 * original.groups()));
  SPLATPACK_TRY(merged_shown_.allocate(4 * fitted_.groups()));
  return descent_.begin(fitted_, original, {fitting_steps_, max_opacity});
}

uint32_t Refit::stepCount() const { return fitting_steps_ + kMeasuringSteps; }

View Refit::setUpView(uint32_t number) {
  const auto zoom = static_cast<float>(std::exp2(kZoomOctaves * (2.0 * spread(number, std::numbers::sqrt3) - 1)));
  View view = view_sampler_->view(number, zoom);
  if (viewpoints_->isKnown()) view.blur_share = kCloseBlurShare;
  // Half the views are cut open, as from inside a room or under a sky.
  // A splat is cut away with the one that it was merged into, so that both pictures have the same edge.
  const SplatTable& splats = merged_->splats;
  float nearest = -kInfinity;
  if (number % 4 >= 2) {
    nearest = viewpoints_->isKnown() ? view_sampler_->eyeDepth(number, splats, *viewpoints_)
                                     : view_sampler_->cutDepth(number, splats);
  }
  for (size_t index = 0; index < splats.groups(); ++index) {
    const Vector3 point = Vector3::load(splats.group(index) + field::kPosition) - Vector3::broadcast(view.origin);
    const uint32_t lanes = laneBits(dot(point, Vector3::broadcast(view.depth)) >= nearest);
    for (size_t lane = 0; lane < 4; ++lane) merged_shown_[4 * index + lane] = (lanes >> lane) & 1;
  }
  for (size_t splat = 0; splat < original_->count(); ++splat) {
    original_shown_[splat] = merged_shown_[merged_->owners[splat]];
  }
  return view;
}

Result<double> Refit::errorOf(const SplatTable& splats, const View& view, std::span<PixelSums> sums) {
  return error_.measure(view, {*original_, original_shown_.span()}, {splats, merged_shown_.span()}, sums);
}

void Refit::descend(const View& view) {
  const float pixel = view_sampler_->pixel();
  // Fewer splats have further to go, up to a point.
  const float pace = 1 / std::sqrt(4 * std::max(ratio_, 0.02F));
  descent_.step(view, [&](size_t index) {
    const Vector3 scale = Vector3::load(fitted_.group(index) + field::kScale);
    // The pictures say little of a splat that is far smaller than a pixel.
    return Descent::Pace{pace * min(sqrt(dot(scale, scale)) * (3 / pixel), 1.0F), pixel};
  });
}

Status Refit::step() {
  const View view = setUpView(steps_done_);
  if (steps_done_ < fitting_steps_) {
    SPLATPACK_TRY(errorOf(fitted_, view, descent_.sums()));
    descend(view);
  } else {
    fitted_.hideInvalid();
    const Result<double> merged = errorOf(merged_->splats, view, {});
    const Result<double> fitted = errorOf(fitted_, view, {});
    SPLATPACK_TRY(merged);
    SPLATPACK_TRY(fitted);
    merged_error_ += *merged;
    fitted_error_ += *fitted;
  }
  ++steps_done_;
  return {};
}

}  // namespace splatpack::simplifier
