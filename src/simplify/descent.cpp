#include "simplify/descent.hpp"

#include <algorithm>
#include <cmath>

#include "core/simd_math.hpp"
#include "simplify/ellipsoid.hpp"

namespace splatpack::simplifier {
namespace {

// The most that one step changes each value by, at a pace of 1. A shift is a part of the splat's scale along that axis,
// plus a part of its middle scale.
constexpr float kShiftOfOwnScale = 0.0075F;
constexpr float kShiftOfMiddleScale = 0.009F;
constexpr float kRotationRate = 0.005F;
constexpr float kLogScaleRate = 0.01F;
constexpr float kColorRate = 0.003F;
constexpr float kShRate = 0.002F;
/// And at most this part of the original's mean SH value. A scene that has next to no SH must not gain any: it would
/// take more bytes in a SOG than the merging saves.
constexpr float kShRateOfOwn = 0.25F;
constexpr float kLogitRate = 0.04F;
/// The rates fall in a line, to this part of themselves.
constexpr float kLastRate = 0.03F;

/// One step of Adam: from a gradient, the change to make, which is about 1 at most.
class Adam {
 public:
  Adam(uint32_t step, float epsilon)
      : epsilon_(epsilon),
        mean_scale_(static_cast<float>(-1 / (1 - std::pow(kMeanDecay, step + 1.0)))),
        square_scale_(static_cast<float>(1 / (1 - std::pow(kSquareDecay, step + 1.0)))) {}

  Float4 change(Float4 gradient, Float4& mean, Float4& square) const {
    // The tiny terms keep the means of a splat that is never seen from becoming subnormal.
    mean = lerp(gradient + 1e-20F, mean, kMeanDecay);
    square = lerp(gradient * gradient + 1e-20F, square, kSquareDecay);
    return mean * mean_scale_ / (sqrt(square * square_scale_) + epsilon_);
  }

  Vector3 change(const Vector3& gradient, Vector3& mean, Vector3& square) const {
    return {change(gradient.x, mean.x, square.x), change(gradient.y, mean.y, square.y),
            change(gradient.z, mean.z, square.z)};
  }

  /// Without momentum, by a mean square that `change` has brought up to date.
  Vector3 plainChange(const Vector3& gradient, const Vector3& square) const {
    const auto one = [&](Float4 g, Float4 s) { return -g / (sqrt(s * square_scale_) + epsilon_); };
    return {one(gradient.x, square.x), one(gradient.y, square.y), one(gradient.z, square.z)};
  }

 private:
  static constexpr float kMeanDecay = 0.8F;
  static constexpr float kSquareDecay = 0.99F;

  float epsilon_, mean_scale_, square_scale_;
};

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

Status Descent::begin(SplatTable& splats, const SplatTable& original, const Settings& settings) {
  splats_ = &splats;
  settings_ = settings;
  sh_rate_ = std::min(kShRate, kShRateOfOwn * meanShMagnitude(original));
  SPLATPACK_TRY(sums_.allocate(4 * splats.groups()));
  SPLATPACK_TRY(moments_.allocate(splats.groups()));
  for (size_t index = 0; index < splats.groups(); ++index) {
    Float4* group = splats.group(index);
    group[field::kOpacity] = min(group[field::kOpacity], 0.98F * settings.max_opacity);
    const Float4* q = group + field::kRotation;
    group[field::kRotation + 3] = select(dot(Vector3::load(q), Vector3::load(q)) + q[3] * q[3] > 1e-30F, q[3], 1.0F);
  }
  return {};
}

void Descent::step(const View& view, const std::function<Pace(size_t group)>& pace_of) {
  const Adam adam(steps_done_, settings_.epsilon);
  const float decay = 1 - (1 - kLastRate) * static_cast<float>(steps_done_++) / static_cast<float>(settings_.steps);

  for (size_t index = 0; index < splats_->groups(); ++index) {
    Float4* group = splats_->group(index);
    const Vector3 direction = directionTo(view, pointIn(view, group));
    // A splat at the very eye has no direction.
    const ShBasis basis(splats_->shDegree(), select(dot(direction, direction) < 2.0F, direction, {0.0F, 0.0F, 1.0F}));
    const Gradient gradient = gradientOf(group, &sums_[4 * index], view, basis);
    auto& [mean, square] = moments_[index];
    const Vector3 scale = Vector3::load(group + field::kScale);
    const Pace pace = pace_of(index);
    const Float4 rate = pace.rate * decay;

    const Vector3 step = adam.change(gradient.step * pace.pixel, mean.step, square.step);
    const Float4 middle = middleOf(scale);
    const Vector3 stride = scale * kShiftOfOwnScale + Vector3{middle, middle, middle} * kShiftOfMiddleScale;
    const Vector3 shift = LocalAxes::of(group + field::kRotation).toScene(step * stride * rate);
    (Vector3::load(group + field::kPosition) + shift).store(group + field::kPosition);

    const Vector3 rotation = adam.change(gradient.rotation, mean.rotation, square.rotation) *
                             (rate * (kRotationRate * settings_.rotation_pace));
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
    const Float4 opacity = group[field::kOpacity] * (1 / settings_.max_opacity);
    const Float4 odds =
        exp(adam.change(gradient.log_opacity, mean.log_opacity, square.log_opacity) * (rate * kLogitRate));
    group[field::kOpacity] = min(opacity * odds / (1.0F - opacity + opacity * odds), 0.999F) * settings_.max_opacity;
  }
  std::ranges::fill(sums_.span(), PixelSums{});
}

}  // namespace splatpack::simplifier
