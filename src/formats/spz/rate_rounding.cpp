#include "formats/spz/rate_rounding.hpp"

#include "formats/spz/reader.hpp"
#include "formats/spz/writer.hpp"
#include "rate/canonical.hpp"
#include "rate/channel.hpp"
#include "spatial/spatial_order.hpp"

// SPZ has no prediction and no palette. All that can be done is to make its bytes take fewer different values.
namespace splatpack::spz {
namespace {

using namespace rate;

/// The mean square of each term of the SH basis, over all directions.
constexpr float kMeanSquareOfBasis = 0.25F / std::numbers::pi_v<float>;
constexpr float kShSteps = 128;

float square(float value) { return value * value; }

/// The nearest multiple of the power of two that suits the value, up to `2^max_shift`.
float roundToGrid(Wanted wanted, int max_shift) {
  const auto step = static_cast<float>(1 << std::clamp(nearestShift(bestStep(wanted.weight)), 0, max_shift));
  return step * std::nearbyint(wanted.code / step);
}

/// A byte holds `value · steps + offset`.
float roundInByte(float value, float weight, float steps, float offset) {
  constexpr int kMaxShift = 5;
  return (std::clamp(roundToGrid({value * steps + offset, weight / square(steps)}, kMaxShift), 0.0F, 255.0F) - offset) /
         steps;
}

/// An SH value that is nearly worth a step is still left at zero, which is by far the cheapest byte.
float roundSh(float value, float weight) {
  constexpr float kBitsToLeaveZero = 3;
  return weight * value * value < kBitsToLeaveZero ? 0 : roundInByte(value, weight, kShSteps, 128);
}

/// Drops the highest degrees while they remove less error than their bytes cost.
int chooseDegree(const WeighedSplats& weighed, std::span<const uint32_t> ids, float price) {
  constexpr float kBitsForValue = 6;
  constexpr float kBitsForZero = 0.1F;
  int degree = weighed.splats.shDegree();
  for (; degree > 0; --degree) {
    double gain = 0;
    for (const uint32_t id : ids) {
      const float weight = weighed.sensitivities[id].color * kMeanSquareOfBasis / price;
      for (size_t i = shValues(degree - 1); i < shValues(degree); ++i) {
        gain += std::max(-kBitsForZero, weight * square(weighed.splats.at(id, field::kSh + i)) - kBitsForValue);
      }
    }
    if (gain > 0) break;
  }
  return degree;
}

void roundShape(CanonicalSplat& splat, float position_steps) {
  constexpr int kMaxPositionShift = 16;
  constexpr int kMaxRotationShift = 6;
  constexpr float kRotationSteps = 511 * std::numbers::sqrt2_v<float>;
  const float step = std::min(1 / (position_steps * splat.size()), 1e3F);
  // A small turn is twice the change of the quaternion.
  const float rotation_weight = 4 * std::ranges::max(splat.sensitivity.rotation) / square(kRotationSteps);
  Quaternion rotation{0, 0, 0, 1};
  std::array<float, 3> scale;
  for (size_t i = 0; i < 3; ++i) {
    const Wanted position{splat.position[i] * position_steps, splat.sensitivity.position[i] * step * step};
    splat.position[i] = roundToGrid(position, kMaxPositionShift) / position_steps;
    rotation[i] =
        roundToGrid({splat.rotation[i] * kRotationSteps, rotation_weight}, kMaxRotationShift) / kRotationSteps;
    rotation[3] -= square(rotation[i]);
    const float log_scale = std::max(log(Float4(splat.scale[i])).lane<0>(), kFlatLogScale);
    scale[i] = exp(Float4(roundInByte(log_scale, splat.logScaleWeight(i), 16, 160))).lane<0>();
  }
  rotation[3] = std::sqrt(std::max(rotation[3], 0.0F));
  splat.rotation = rotation;
  splat.scale = scale;
}

void roundColor(CanonicalSplat& splat) {
  constexpr float kSteps = 255 * kColorFactor / kShC0;
  for (float& color : splat.color) color = roundInByte(color, splat.sensitivity.color, kSteps, 127.5F - 0.5F * kSteps);
  const float weight = splat.sensitivity.removal / square(std::max(splat.opacity, 1e-3F));
  splat.opacity = std::max(roundInByte(splat.opacity, weight, 255, 0), 1.0F / 255);
}

}  // namespace

Status roundSplats(const WeighedSplats& weighed, std::span<const uint32_t> ids, float price,
                   std::optional<int> sh_degree, SplatTable& rounded, Drift& drift) {
  Buffer<Point> points;
  SPLATPACK_TRY(points.allocate(ids.size()));
  float largest = 0;
  for (size_t i = 0; i < ids.size(); ++i) {
    points[i].id = ids[i];
    for (size_t axis = 0; axis < 3; ++axis) {
      points[i].at[axis] = weighed.splats.at(ids[i], field::kPosition + axis);
      largest = std::max(largest, std::abs(points[i].at[axis]));
    }
  }
  orderSpatially(points.span(), 1);
  const auto position_steps = static_cast<float>(1 << chooseFractionalBits(largest));

  SPLATPACK_TRY(rounded.allocate(ids.size(), sh_degree ? *sh_degree : chooseDegree(weighed, ids, price)));
  for (size_t at = 0; at < ids.size(); ++at) {
    CanonicalSplat splat(weighed, points[at].id, price);
    const auto move = [&](size_t axis) {
      return std::nearbyint(splat.position[axis] * position_steps) / position_steps - splat.position[axis];
    };
    drift.add({move(0), move(1), move(2)}, log(Float4(splat.size())), Int4(-1, 0, 0, 0));
    roundShape(splat, position_steps);
    roundColor(splat);
    splat.store(at, rounded);
    for (size_t i = field::kSh; i < rounded.fields(); ++i) {
      rounded.at(at, i) = roundSh(weighed.splats.at(points[at].id, i), splat.sensitivity.color * kMeanSquareOfBasis);
    }
  }
  return {};
}

}  // namespace splatpack::spz
