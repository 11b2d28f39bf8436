#pragma once

#include <memory>

#include "raster/rasteriser.hpp"
#include "raster/sh_basis.hpp"
#include "simplify/common.hpp"

// The rasteriser run backwards: how the error of a picture changes with each value of each splat.
namespace splatpack::simplifier {

/// Sums over a splat's pixels. With h the error's derivative by the logarithm of its alpha at a pixel, and (x, y) that
/// pixel's offset from its centre, they are of h, h·x and so on, and of the derivatives by its colour.
struct PixelSums {
  float h, x, y, unused;
  float xx, xy, yy, spare;
  float red, green, blue, padding;
};

/// The error's derivatives for four splats.
struct Gradient {
  /// By a step along each of the splat's own axes, and a turn in radians about each.
  Vector3 step, rotation;
  Vector3 log_scale;
  /// That of an SH coefficient is this, times its term of the basis.
  Vector3 color;
  Float4 log_opacity;
};

/// What a squared difference of alpha counts, beside one of a colour, on a pixel that is not opaque.
inline constexpr float kAlphaWeight = 0.3F;

/// Draws two scenes tile by tile. The error is half the weighted sum of the squared differences of premultiplied RGBA.
class PictureError {
 public:
  Status allocate();

  /// `shown` is as for `project`.
  struct DrawnSplats {
    const SplatTable& splats;
    std::span<const uint8_t> shown;
  };

  /// Gives the error. Unless `sums` is empty, it adds to those of each splat of `actual`.
  Result<double> measure(const View& view, DrawnSplats expected, DrawnSplats actual, std::span<PixelSums> sums);

 private:
  struct QuadError {
    Vector3 color;
    Float4 alpha;
    /// The product of those with the RGBA of the splats that the tape has been rewound past.
    Float4 behind;
  };
  struct Tiles {
    Tile expected, actual;
    std::array<QuadError, kTileQuads> errors;
  };

  float subtractTiles();
  void rewindTape(std::span<PixelSums> sums);

  Rasteriser expected_, actual_;
  std::unique_ptr<Tiles> tiles_ = std::make_unique<Tiles>();
  Tape tape_;
};

/// From the sums of a group's four splats. In perspective it ignores that a step also changes a splat's size on screen.
Gradient gradientOf(const Float4* group, const PixelSums* four, const View& view, const ShBasis& basis);

}  // namespace splatpack::simplifier
