#include "simplify/view_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "raster/tile.hpp"
#include "spatial/points.hpp"

namespace splatpack::simplifier {
namespace {

/// Pixels are made large enough that a splat's typical scale is at most this many, times the sharpness. That bounds the
/// time that a picture takes for each splat.
constexpr float kMaxScaleForSharpness = 1.1F;

size_t spreadIndex(uint32_t number, double step, size_t count) {
  return std::min(count - 1, static_cast<size_t>(spread(number, step) * static_cast<float>(count)));
}

}  // namespace

ViewSampler::ViewSampler(const SplatTable& splats, float sharpness, bool antialiased) : antialiased_(antialiased) {
  std::array<float, 3> low{INFINITY, INFINITY, INFINITY};
  std::array<float, 3> high{-INFINITY, -INFINITY, -INFINITY};
  double area = 0;
  double count = 0;
  for (size_t splat = 0; splat < splats.count(); ++splat) {
    if (splats.at(splat, field::kOpacity) <= 0) continue;
    for (size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], splats.at(splat, field::kPosition + axis));
      high[axis] = std::max(high[axis], splats.at(splat, field::kPosition + axis));
    }
    const auto [a, b, c] = vectorAt(splats, splat, field::kScale);
    area += (std::abs(a * b) + std::abs(b * c) + std::abs(c * a)) / 3;
    ++count;
  }
  if (count == 0) return;
  for (size_t axis = 0; axis < 3; ++axis) centre_[axis] = 0.5F * (low[axis] + high[axis]);
  for (size_t splat = 0; splat < splats.count(); ++splat) {
    if (splats.at(splat, field::kOpacity) <= 0) continue;
    radius_ = std::max(radius_, squaredDistance(vectorAt(splats, splat, field::kPosition), centre_));
  }
  radius_ = std::sqrt(radius_);
  const auto typical_scale = static_cast<float>(std::sqrt(area / count));
  margin_ = 0.2F * radius_ + 6 * typical_scale;
  const float for_count = 2 * radius_ / (sharpness * static_cast<float>(std::sqrt(count)));
  pixel_ = std::max({for_count, typical_scale / (kMaxScaleForSharpness * sharpness), 1e-20F});
}

View ViewSampler::view(uint32_t number, float zoom) const {
  // The steps are the inverse of the plastic number, and its square.
  const float z = 1 - 2 * spread(number, 0.7548776662466927);
  const float angle = 2 * std::numbers::pi_v<float> * spread(number, 0.5698402909980532);
  const float ring = std::sqrt(1 - z * z);
  // In doubles, since `cosf` and `sinf` differ in their last bit from one C library to another.
  const auto cosine = static_cast<float>(std::cos(double{angle}));
  const auto sine = static_cast<float>(std::sin(double{angle}));
  const float scale = zoom / pixel_;

  View view;
  view.origin = {centre_[0], centre_[1], centre_[2], 0};
  view.depth = view.direction = {ring * cosine, ring * sine, z, 0};
  view.right = {-sine * scale, cosine * scale, 0, 0};
  view.down = {-z * cosine * scale, -z * sine * scale, ring * scale, 0};
  view.width = view.height = kTileSide * (1 + static_cast<uint32_t>(2 * (radius_ + margin_) * scale / kTileSide));
  view.antialiased = antialiased_;
  view.min_transmittance = 0.01F;
  return view;
}

float ViewSampler::eyeDepth(uint32_t number, const SplatTable& splats, const Viewpoints& viewpoints) const {
  // Each eye is as likely as one of the splats looks large from it.
  const auto splat = vectorAt(splats, spreadIndex(number, std::numbers::phi, splats.count()), field::kPosition);
  std::array<float, Viewpoints::kEyes> ends;
  float total = 0;
  for (size_t i = 0; i < ends.size(); ++i) {
    total += viewpoints.nearness(squaredDistance(viewpoints.eyes[i], splat));
    ends[i] = total;
  }
  const auto chosen = std::lower_bound(ends.begin(), ends.end() - 1, spread(number, std::numbers::sqrt2) * total);
  const Vector3 eye = Vector3::broadcast(viewpoints.eyes[chosen - ends.begin()]);
  return dot(eye - Vector3::broadcast(centre_), Vector3::broadcast(view(number).depth)).lane<0>();
}

float ViewSampler::cutDepth(uint32_t number, const SplatTable& splats) const {
  constexpr size_t kSamples = 64;
  const View::Row forward = view(number).depth;
  std::array<float, kSamples> depths{};
  for (uint32_t i = 0; i < kSamples; ++i) {
    const size_t splat = spreadIndex(i, std::numbers::phi, splats.count());
    for (size_t axis = 0; axis < 3; ++axis) {
      depths[i] += forward[axis] * (splats.at(splat, field::kPosition + axis) - centre_[axis]);
    }
  }
  std::ranges::sort(depths);
  // From a quarter of the splats to three quarters.
  return depths[static_cast<size_t>((0.25F + 0.5F * spread(number, std::numbers::sqrt2)) * kSamples)];
}

}  // namespace splatpack::simplifier
