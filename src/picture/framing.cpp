#include "picture/framing.hpp"

#include <algorithm>
#include <numbers>

#include "spatial/subject.hpp"

namespace splatpack::picture {
namespace {

constexpr size_t kFramingSamples = 8192;
/// The share of splats that may be strays, and fall outside the picture.
constexpr double kStrays = 0.002;
/// The part of the picture's width or height that the subject fills.
constexpr double kFill = 0.92;
constexpr double kInsideFov = 70;
/// Radians above the horizon: of the front view, and of the lowest and highest of a set.
constexpr double kFrontPitch = 0.25;
constexpr double kLowestPitch = -0.35;
constexpr double kHighestPitch = 0.95;
constexpr double kGoldenAngle = 2 * std::numbers::pi * (2 - std::numbers::phi);

Point3 directionOf(const AutoCamera& camera) {
  const double pitch = camera.count == 1
                           ? kFrontPitch
                           : kLowestPitch + (kHighestPitch - kLowestPitch) * camera.index / (camera.count - 1);
  const double yaw = camera.index * kGoldenAngle;
  return {std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
}

}  // namespace

double Framing::upperEnd(const std::function<double(const Sample&)>& measure) const {
  if (samples_.empty()) return 0;
  std::vector<double> values(samples_.size());
  std::ranges::transform(samples_, values.begin(), measure);
  const auto end = values.begin() + static_cast<ptrdiff_t>((1 - kStrays) * static_cast<double>(values.size()));
  std::ranges::nth_element(values, end);
  return *end;
}

Status Framing::takeSamples() {
  namespace field = raster::field;
  Buffer<SizedPoint> storage;
  const Result<std::span<SizedPoint>> points = splats_.visiblePoints(storage);
  SPLATPACK_TRY(points);
  const Subject subject = findSubject(*points);
  const Point3 subject_centre{subject.centre[0], subject.centre[1], subject.centre[2]};

  const double stride = std::max(1.0, static_cast<double>(splats_.count()) / kFramingSamples);
  for (size_t n = 0; n < std::min(splats_.count(), kFramingSamples); ++n) {
    const auto place = static_cast<double>(n);
    const auto splat = static_cast<size_t>(place * stride + std::fmod(place * kGoldenAngle, 1) * (stride - 1));
    const auto triple = [&](size_t first) {
      return Point3{splats_.at(splat, first), splats_.at(splat, first + 1), splats_.at(splat, first + 2)};
    };
    const Point3 centre = triple(field::kPosition);
    if (splats_.at(splat, field::kOpacity) <= 0 || length(centre - subject_centre) > 1.001 * subject.radius) continue;
    // Two standard deviations, though not of a needle's length.
    Point3 scales = triple(field::kScale);
    std::ranges::sort(scales);
    samples_.push_back({multiply(upright_, centre), 2 * scales[1]});
  }

  Point3& middle = middle_.emplace();
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto end = [&](double sign) { return upperEnd([&](const Sample& s) { return sign * s.centre[axis]; }); };
    middle[axis] = (end(1) - end(-1)) / 2;
  }
  return {};
}

/// From a direction, as near as shows all of the subject.
Camera Framing::fromOutside(const Point3& direction, double aspect) const {
  const Matrix3 axes = cameraAxes(direction);
  Camera camera;
  Point3 target = *middle_;
  double away = 0;
  for (size_t side = 0; side < 2; ++side) {
    const double slope = (side == 0 ? aspect : 1) * kFill * tangentOfHalf(camera.fov);
    // How far the subject reaches toward the plane through one edge of the picture.
    const auto reach = [&](double sign) {
      return upperEnd([&](const Sample& sample) {
        const Point3 offset = sample.centre - *middle_;
        return sign * dot(offset, axes[side]) + sample.reach + slope * dot(offset, direction);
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

Result<AnyCamera> Framing::place(const AnyCamera& camera, double aspect) {
  const auto* given = std::get_if<Camera>(&camera);
  if (std::holds_alternative<MatrixCamera>(camera) || (given && given->target)) return camera;
  if (!middle_) SPLATPACK_TRY(takeSamples());
  if (given) {
    Camera aimed = *given;
    aimed.target = middle_;
    return AnyCamera(aimed);
  }
  const auto& wanted = std::get<AutoCamera>(camera);
  const Point3 direction = directionOf(wanted);
  if (!wanted.inside) return AnyCamera(fromOutside(direction, aspect));
  const double radius = upperEnd([&](const Sample& sample) { return length(sample.centre - *middle_); });
  const Point3 target = *middle_ - direction * (radius > 0 ? radius : 1);
  return AnyCamera(Camera{.position = *middle_, .target = target, .fov = kInsideFov});
}

}  // namespace splatpack::picture
