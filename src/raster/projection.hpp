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
