#include "survey/framing.hpp"

namespace splatpack::survey {
namespace {

constexpr size_t kMaxBalls = 8192;
/// The share of splats that may be strays, and fall outside the picture.
constexpr double kStrays = 0.002;
/// The part of the picture's width or height that the subject fills.
constexpr double kFill = 0.92;

}  // namespace

Framing::Framing(std::span<const Splat> subject, const Matrix3& upright, double fov)
    : bounds_(boxOf(subject, upright, kStrays)), fov_(fov) {
  for (const Splat& splat : randomPick(subject, kMaxBalls)) {
    // Two standard deviations, though not of a needle's length.
    balls_.push_back({multiply(upright, splat.centre()), 2.0 * splat.sortedScale()[1]});
  }
  const double radius =
      upperEnd([&](const Ball& ball) { return length(ball.centre - bounds_.centre()) + ball.radius; });
  if (radius > 0) radius_ = radius;
}

double Framing::upperEnd(const std::function<double(const Ball&)>& measure) const {
  std::vector<double> values(balls_.size());
  std::ranges::transform(balls_, values.begin(), measure);
  return quantile(values, 1 - kStrays);
}

Camera Framing::from(const Point3& direction, double aspect) const {
  const Matrix3 axes = picture::cameraAxes(direction);
  const Point3 middle = bounds_.centre();
  Camera camera{.fov = fov_};
  Point3 target = middle;
  double away = 0;
  for (size_t side = 0; side < 2; ++side) {
    const double slope = (side == 0 ? aspect : 1) * kFill * picture::tangentOfHalf(camera.fov);
    // How far the subject reaches toward the plane through one edge of the picture.
    const auto reach = [&](double sign) {
      return upperEnd([&](const Ball& ball) {
        const Point3 offset = ball.centre - middle;
        return sign * dot(offset, axes[side]) + ball.radius + slope * dot(offset, direction);
      });
    };
    const double ahead = reach(1);
    const double behind = reach(-1);
    away = std::max(away, (ahead + behind) / 2 / slope);
    target = target + axes[side] * ((ahead - behind) / 2);
  }
  camera.position = target + direction * (away > 0 ? away : 1);
  camera.target = target;
  return camera;
}

}  // namespace splatpack::survey
