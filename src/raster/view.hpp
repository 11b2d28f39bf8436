#pragma once

#include <array>
#include <cstdint>

namespace splatpack::raster {

/// A camera, in the scene's own coordinates. Each row defines the function `row · (p - origin, 1)` of a point p.
struct View {
  using Row = std::array<float, 4>;

  /// A point near the camera, so that a scene far from the origin loses no precision. The fourth value is unused.
  Row origin{};
  /// Divided by `divisor`, these give a point's offset in pixels to the right of the picture's centre, and below it.
  Row right{};
  Row down{};
  Row divisor{0, 0, 0, 1};
  /// Splats are ordered by this, and drawn from `nearest` to `farthest`.
  Row depth{};
  float nearest = -__builtin_inff();
  float farthest = __builtin_inff();
  /// SH is evaluated along `(x, y, z) + w·(p - origin)`: w is 1 in perspective, and 0 in an orthographic view.
  Row direction{0, 0, 1, 0};
  uint32_t width = 0;
  uint32_t height = 0;

  /// The highest SH degree that is drawn.
  int sh_degree = 3;
  /// Whether opacity falls as the blur widens a splat.
  bool antialiased = false;
  /// Whether colours are linear, and are to be drawn as sRGB.
  bool encodes_srgb = false;
  /// A splat ends at this squared number of standard deviations, or where its alpha falls under `min_alpha`.
  float squared_reach = 9;
  float min_alpha = 1.0F / 255;
  /// A pixel whose transmittance is below this counts as opaque.
  float min_transmittance = 1.0F / 1024;
  /// Scales the blur. A value under 1 makes the picture a subsample of a larger one, in which the blur is smaller
  /// relative to the splats.
  float blur_share = 1;

  /// Added to the diagonal of each covariance on screen, in px², as in training (SOG 3, section 3.8).
  float blur() const { return (antialiased ? 0.1F : 0.3F) * blur_share; }
};

}  // namespace splatpack::raster
