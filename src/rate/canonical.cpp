#include "rate/canonical.hpp"

#include <algorithm>
#include <cmath>

namespace splatpack::rate {
namespace {

/// Neighbours' errors add up more in scales and colours than in other values. These factors scored best on real
/// captures.
constexpr float kScaleWeight = 1.7F;
constexpr float kColorWeight = 1.3F;

/// A quarter turn about the third axis makes two axes change places.
void swapAxes(size_t a, size_t b, CanonicalSplat& splat) {
  Quaternion rotation{0, 0, 0, 1};
  rotation[3 - a - b] = 1;
  splat.rotation = product(splat.rotation, rotation);
  std::swap(splat.scale[a], splat.scale[b]);
  std::swap(splat.sensitivity.rotation[a], splat.sensitivity.rotation[b]);
  std::swap(splat.sensitivity.variance[a], splat.sensitivity.variance[b]);
}

/// Half a turn about any axis leaves the ellipsoid as it is, and brings that component of the quaternion to w.
Quaternion withLargestW(Quaternion q) {
  const auto largest = std::ranges::max_element(q, {}, [](float value) { return std::abs(value); });
  Quaternion rotation{};
  rotation[largest - q.begin()] = 1;
  q = product(q, rotation);
  const float squared_length = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
  if (!(squared_length > 1e-30F && squared_length < 1e30F)) return {0, 0, 0, 1};
  const float factor = std::copysign(1 / std::sqrt(squared_length), q[3]);
  for (float& value : q) value *= factor;
  return q;
}

}  // namespace

CanonicalSplat::CanonicalSplat(const WeighedSplats& weighed, size_t id, float price)
    : opacity(weighed.splats.at(id, field::kOpacity)), sensitivity(weighed.sensitivities[id]) {
  for (size_t i = 0; i < 4; ++i) rotation[i] = weighed.splats.at(id, field::kRotation + i);
  for (size_t i = 0; i < 3; ++i) {
    position[i] = weighed.splats.at(id, field::kPosition + i);
    scale[i] = std::abs(weighed.splats.at(id, field::kScale + i));
    color[i] = weighed.splats.at(id, field::kColor + i);
  }
  const float bits = 1 / price;
  for (float& value : sensitivity.position) value *= bits;
  for (float& value : sensitivity.rotation) value *= bits;
  for (float& value : sensitivity.variance) value *= bits * kScaleWeight;
  sensitivity.color *= bits * kColorWeight;
  sensitivity.removal *= bits;

  // This also turns a zero quaternion into the identity, which it stands for.
  rotation = withLargestW(rotation);
  if (scale[0] < scale[1]) swapAxes(0, 1, *this);
  if (scale[1] < scale[2]) swapAxes(1, 2, *this);
  if (scale[0] < scale[1]) swapAxes(0, 1, *this);
  rotation = withLargestW(rotation);
}

void CanonicalSplat::store(size_t id, SplatTable& table) const {
  for (size_t i = 0; i < 4; ++i) table.at(id, field::kRotation + i) = rotation[i];
  for (size_t i = 0; i < 3; ++i) {
    table.at(id, field::kPosition + i) = position[i];
    table.at(id, field::kScale + i) = scale[i];
    table.at(id, field::kColor + i) = color[i];
  }
  table.at(id, field::kOpacity) = opacity;
}

}  // namespace splatpack::rate
