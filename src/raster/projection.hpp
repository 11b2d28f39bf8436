#pragma once

#include <span>

#include "raster/key_sort.hpp"
#include "raster/table.hpp"
#include "raster/vector3.hpp"
#include "raster/view.hpp"

namespace splatpack::raster {

/// A splat on screen. At the offset (dx, dy) from its centre, `falloff = (across·(dx - shear·dy))² + (down·dy)²`. Its
/// alpha there is `2^(log_alpha - falloff)` if the falloff is at most `max_falloff`. Unlike the usual conic form, this
/// has no cancellation for a very thin splat.
struct Footprint {
  /// In pixels, whose centres lie at whole numbers.
  float x, y;
  float half_width, half_height;
  float across, shear, down, log_alpha;
  float red, green, blue, max_falloff;
};

/// The centres of a group of splats, measured from the view's origin. The functions below take such points.
inline Vector3 pointIn(const View& view, const Float4* group) {
  return Vector3::load(group + field::kPosition) - Vector3::broadcast(view.origin);
}

inline Float4 valueAt(const View::Row& row, const Vector3& point) {
  return dot(Vector3::broadcast(row), point) + row[3];
}

/// The unit direction along which a view sees four points.
inline Vector3 directionTo(const View& view, const Vector3& point) {
  const Vector3 direction = Vector3::broadcast(view.direction) + point * view.direction[3];
  return direction * (1.0F / sqrt(dot(direction, direction)));
}

/// Where four points in front of the camera appear.
struct Projected {
  /// In pixels from the picture's centre.
  Float4 x, y;
  /// The rows of the projection's Jacobian: the pixels that x and y change by for a unit step along each scene axis.
  Vector3 right, down;

  Projected(const View& view, const Vector3& point) {
    const Float4 inverse_divisor = 1.0F / valueAt(view.divisor, point);
    const auto jacobian = [&](const View::Row& row, Float4 pixel, uint32_t side) {
      // As in 3DGS, it is evaluated at a point that is clamped to 1.3 times the frustum.
      const float limit = 1.3F * (0.5F * static_cast<float>(side));
      const Vector3 slope = Vector3::broadcast(view.divisor) * clamp(pixel, -limit, limit);
      return (Vector3::broadcast(row) - slope) * inverse_divisor;
    };
    x = valueAt(view.right, point) * inverse_divisor;
    y = valueAt(view.down, point) * inverse_divisor;
    right = jacobian(view.right, x, view.width);
    down = jacobian(view.down, y, view.height);
  }
};

/// The covariances on screen of four splats, in px².
struct ScreenCovariance {
  /// The horizontal and the vertical extent on screen of each of the splat's three semi-axes.
  Vector3 u, v;
  /// The covariance and its determinant, including the blur.
  Float4 xx, xy, yy, determinant;
  /// The determinant without the blur is this vector's squared length.
  Vector3 normal;

  ScreenCovariance(const Vector3& right, const Vector3& down, float blur)
      : u(right), v(down), xx(dot(u, u) + blur), xy(dot(u, v)), yy(dot(v, v) + blur), normal(cross(u, v)) {
    determinant = dot(normal, normal) + blur * (xx + yy - blur);
  }
};

/// Writes the footprint of each visible splat at the splat's own index. It lists those splats with their depths at the
/// end of `seen`, in reverse order, and returns that list. A zero in `shown` leaves a splat out, and an empty `shown`
/// leaves none out. Each span must cover whole groups of four.
std::span<Keyed> project(const SplatTable& splats, const View& view, std::span<const uint8_t> shown,
                         std::span<Footprint> footprints, std::span<Keyed> seen);

}  // namespace splatpack::raster
