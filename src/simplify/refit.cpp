#include "simplify/refit.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simplify/ellipsoid.hpp"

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

// The most that one step changes each value by, for a cell that keeps a quarter of its splats. A shift is a part of the
// splat's scale along that axis, plus a part of its middle scale.
constexpr float kShiftOfOwnScale = 0.0075F;
constexpr float kShiftOfMiddleScale = 0.009F;
constexpr float kRotationRate = 0.005F;
constexpr float kLogScaleRate = 0.01F;
constexpr float kColorRate = 0.003F;
constexpr float kShRate = 0.002F;
/// And at most this part of the cell's mean SH value. A scene that has next to no SH must not gain any: it would take
/// more bytes in a SOG than the merging saves.
constexpr float kShRateOfOwn = 0.25F;
constexpr float kLogitRate = 0.04F;
/// The rates fall in a line, to this part of themselves.
constexpr float kLastRate = 0.03F;

/// One step of Adam: from a gradient, the change to make, which is about 1 at most.
class Adam {
 public:
  explicit Adam(uint32_t step)
      : mean_scale_(static_cast<float>(-1 / (1 - std::pow(kMeanDecay, step + 1.0)))),
        square_scale_(static_cast<float>(1 / (1 - std::pow(kSquareDecay, step + 1.0)))) {}

  Float4 change(Float4 gradient, Float4& mean, Float4& square) const {
    // The tiny terms keep the means of a splat that is never seen from becoming subnormal.
    mean = lerp(gradient + 1e-20F, mean, kMeanDecay);
    square = lerp(gradient * gradient + 1e-20F, square, kSquareDecay);
    return mean * mean_scale_ / (sqrt(square * square_scale_) + kEpsilon);
  }

  Vector3 change(const Vector3& gradient, Vector3& mean, Vector3& square) const {
    return {change(gradient.x, mean.x, square.x), change(gradient.y, mean.y, square.y),
            change(gradient.z, mean.z, square.z)};
  }

  /// Without momentum, by a mean square that `change` has brought up to date.
  Vector3 plainChange(const Vector3& gradient, const Vector3& square) const {
    const auto one = [&](Float4 g, Float4 s) { return -g / (sqrt(s * square_scale_) + kEpsilon); };
    return {one(gradient.x, square.x), one(gradient.y, square.y), one(gradient.z, square.z)};
  }

 private:
  static constexpr float kMeanDecay = 0.8F;
  static constexpr float kSquareDecay = 0.99F;
  static constexpr float kEpsilon = 1e-3F;

  float mean_scale_, square_scale_;
};

Float4 middleOf(const Vector3& v) { return max(min(v.x, v.y), min(max(v.x, v.y), v.z)); }

float meanShMagnitude(const SplatTable& splats) {
  double sum = 0;
  for (size_t index = 0; index < splats.groups(); ++index) {
    Float4 four = 0.0F;
    for (size_t i = field::kSh; i < splats.fields(); ++i) four = four + abs(splats.group(index)[i]);
    sum += sumOf(four);
  }
  return static_cast<float>(sum /
                            std::max<double>(1, static_cast<double>(splats.count() * (splats.fields() - field::kSh))));
}

}  // namespace

Status Refit::begin(const SplatTable& original, const MergedCell& merged, const Viewpoints& viewpoints,
                    bool antialiased, float max_opacity) {
  viewpoints_ = &viewpoints;
  original_ = &original;
  merged_ = &merged;
  max_opacity_ = max_opacity;
  ratio_ = static_cast<float>(merged.splats.count()) / static_cast<float>(original.count());
  fitting_steps_ = std::max(kMinFittingSteps, static_cast<uint32_t>(kMaxFittingSteps * (1 - ratio_)));
  sh_rate_ = std::min(kShRate, kShRateOfOwn * meanShMagnitude(original));
  view_sampler_.emplace(original, kSharpness, antialiased);
  SPLATPACK_TRY(fitted_.copyFrom(merged.splats));
  SPLATPACK_TRY(error_.allocate());
  SPLATPACK_TRY(sums_.allocate(4 * fitted_.groups()));
  SPLATPACK_TRY(moments_.allocate(fitted_.groups()));
  SPLATPACK_TRY(original_shown_.allocate(4 * original.groups()));
  SPLATPACK_TRY(merged_shown_.allocate(4 * fitted_.groups()));
  for (size_t index = 0; index < fitted_.groups(); ++index) {
    Float4* group = fitted_.group(index);
    group[field::kOpacity] = min(group[field::kOpacity], 0.98F * max_opacity);
    const Float4* q = group + field::kRotation;
    group[field::kRotation + 3] = select(dot(Vector3::load(q), Vector3::load(q)) + q[3] * q[3] > 1e-30F, q[3], 1.0F);
  }
  return {};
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
  const Adam adam(steps_done_);
  const ShBasis basis(fitted_.shDegree(), Vector3::broadcast(view.direction));
  const float progress = static_cast<float>(steps_done_) / static_cast<float>(fitting_steps_);
  // Fewer splats have further to go, up to a point.
  const float pace = (1 - (1 - kLastRate) * progress) / std::sqrt(4 * std::max(ratio_, 0.02F));
  const float pixel = view_sampler_->pixel();

  for (size_t index = 0; index < fitted_.groups(); ++index) {
    Float4* group = fitted_.group(index);
    const Gradient gradient = gradientOf(group, &sums_[4 * index], view, basis);
    auto& [mean, square] = moments_[index];
    const Vector3 scale = Vector3::load(group + field::kScale);
    // The pictures say little of a splat that is far smaller than a pixel.
    const Float4 rate = pace * min(sqrt(dot(scale, scale)) * (3 / pixel), 1.0F);

    const Vector3 step = adam.change(gradient.step * pixel, mean.step, square.step);
    const Float4 middle = middleOf(scale);
    const Vector3 stride = scale * kShiftOfOwnScale + Vector3{middle, middle, middle} * kShiftOfMiddleScale;
    const Vector3 shift = LocalAxes::of(group + field::kRotation).toScene(step * stride * rate);
    (Vector3::load(group + field::kPosition) + shift).store(group + field::kPosition);

    const Vector3 rotation = adam.change(gradient.rotation, mean.rotation, square.rotation) * (rate * kRotationRate);
    std::ranges::copy(rotateLocally(group + field::kRotation, rotation, 1.0F), group + field::kRotation);

    const Vector3 growth = adam.change(gradient.log_scale, mean.log_scale, square.log_scale) * (rate * kLogScaleRate);
    (scale * Vector3{exp(growth.x), exp(growth.y), exp(growth.z)}).store(group + field::kScale);

    const Vector3 tint = adam.change(gradient.color, mean.color, square.color) * (rate * kColorRate);
    (Vector3::load(group + field::kColor) + tint).store(group + field::kColor);
    const Vector3 sh_change = adam.plainChange(gradient.color, square.color) * (rate * sh_rate_);
    for (size_t k = 0; k < basis.size(); ++k) {
      Float4* coefficient = group + field::kSh + 3 * k;
      (Vector3::load(coefficient) + sh_change * basis[k]).store(coefficient);
    }

    // A step of the logit, which keeps the opacity under its limit.
    const Float4 opacity = group[field::kOpacity] * (1 / max_opacity_);
    const Float4 odds =
        exp(adam.change(gradient.log_opacity, mean.log_opacity, square.log_opacity) * (rate * kLogitRate));
    group[field::kOpacity] = min(opacity * odds / (1.0F - opacity + opacity * odds), 0.999F) * max_opacity_;
  }
  std::ranges::fill(sums_.span(), PixelSums{});
}

Status Refit::step() {
  const View view = setUpView(steps_done_);
  if (steps_done_ < fitting_steps_) {
    SPLATPACK_TRY(errorOf(fitted_, view, sums_.span()));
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
