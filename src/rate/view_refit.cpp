#include "rate/view_refit.hpp"

#include <algorithm>
#include <cmath>

namespace splatpack::rate {
namespace {

constexpr size_t kMeasuringViews = 2;
/// Steps have their full size if the root of the mean error of a pixel is this or more, which is about 30 dB.
constexpr double kErrorForFullPace = 0.04;

}  // namespace

Status choosePaces(std::span<const Sensitivity> sensitivities, std::span<const uint32_t> ids, float price,
                   Buffer<float>& paces) {
  // The pace of a splat whose removal would cost one bit. The rounding steps of its values shrink in the same way.
  constexpr float kPaceForBit = 10;
  constexpr float kMaxPace = 3;
  SPLATPACK_TRY(paces.allocate(ids.size()));
  for (size_t i = 0; i < ids.size(); ++i) {
    paces[i] = std::min(kMaxPace, kPaceForBit * std::sqrt(price / sensitivities[ids[i]].removal));
  }
  return {};
}

Status ViewRefit::begin(const SplatTable& original, const SplatTable& pruned, std::span<const float> paces,
                        std::span<const View> views, float max_opacity) {
  original_ = &original;
  pruned_ = &pruned;
  paces_ = paces;
  views_ = views;
  SPLATPACK_TRY(fitted_.copyFrom(pruned));
  SPLATPACK_TRY(error_.allocate());
  // These splats start nearer to the truth than merged ones do, so their gradients are smaller and they need to turn
  // less.
  const auto steps = static_cast<uint32_t>(views.size() - kMeasuringViews);
  return descent_.begin(fitted_, original,
                        {.steps = steps, .max_opacity = max_opacity, .rotation_pace = 0.3F, .epsilon = 1e-4F});
}

Status ViewRefit::step() {
  const View& view = views_.front();
  views_ = views_.subspan(1);
  if (views_.size() >= kMeasuringViews) {
    const Result<double> error = error_.measure(view, {*original_, {}}, {fitted_, {}}, descent_.sums());
    SPLATPACK_TRY(error);
    // Many splats under a pixel all step the same way, so steps that are large beside its error would overshoot.
    root_error_sum_ += std::sqrt(*error / (view.width * view.height));
    const auto pace = static_cast<float>(std::min(1.0, root_error_sum_ / ++steps_ / kErrorForFullPace));
    descent_.step(view, [&](size_t index) {
      const Vector3 scale = Vector3::load(fitted_.group(index) + field::kScale);
      // The paces are in a `Buffer`, whose slack is zero.
      return simplifier::Descent::Pace{Float4::load(paces_.data() + 4 * index) * pace, middleOf(scale)};
    });
    return {};
  }
  fitted_.hideInvalid();
  const Result<double> pruned = error_.measure(view, {*original_, {}}, {*pruned_, {}}, {});
  const Result<double> fitted = error_.measure(view, {*original_, {}}, {fitted_, {}}, {});
  SPLATPACK_TRY(pruned);
  SPLATPACK_TRY(fitted);
  pruned_error_ += *pruned;
  fitted_error_ += *fitted;
  return {};
}

}  // namespace splatpack::rate
