#pragma once

#include <span>

#include "raster/key_sort.hpp"
#include "raster/table.hpp"
#include "raster/vector3.hpp"
#include "raster/view.hpp"

namespace splatpack::raster {

/// A splat on screen. At (dx, dy) from its centre, with `falloff = (across·(dx - shear·dy))² + (down·dy)²`, its alpha
/// is `2^(log_alpha - falloff)` while the falloff is at most `max_falloff`. Unlike a conic, this does not cancel for a
/// needle.
struct Footprint {
  /// In pixels, whose centres lie at whole numbers.
  float x, y;
  float half_width, half_height;
  float across, shear, down, log_alpha;
  float red, green, blue, max_falloff;
};

/// The covariances on screen of four splats, in px².
struct ScreenCovariance {
  /// How far each half axis reaches to the right, and down.
  Vector3 u, v;
  /// With the blur.
  Float4 xx, xy, yy, determinant;
  /// The determinant without the blur is this vector's squared length.
  Vector3 normal;

  ScreenCovariance(const Vector3& right, const Vector3& down, float blur)
      : u(right), v(down), xx(dot(u, u) + blur), xy(dot(u, v)), yy(dot(v, v) + blur), normal(cross(u, v)) {
    determinant = dot(normal, normal) + blur * (xx + yy - blur);
  }
};

/// Writes the footprint of each splat that can be seen at its own index, and lists those splats with their depths at
/// the end of `seen`, last splat first. Both have room for whole groups, as has `shown`, in which a zero leaves a splat
/// out. It may be empty.
std::span<Keyed> project(const SplatTable& splats, const View& view, std::span<const uint8_t> shown,
                         std::span<Footprint> footprints, std::span<Keyed> seen);

}  // namespace splatpack::raster
