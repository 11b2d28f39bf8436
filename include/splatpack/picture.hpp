#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>

#include "splatpack/steps.hpp"

namespace splatpack {

/// A camera by where it stands, in the upright scene, where Y is up.
struct Camera {
  Point3 position{};
  /// By default, the middle of the scene's subject.
  std::optional<Point3> target{};
  Point3 up{0, 1, 0};
  /// The vertical field of view, in degrees.
  double fov = 45;
  /// Makes the camera orthographic: the height of the picture, in the scene's units.
  std::optional<double> orthographic_height{};
};

/// A camera as a renderer has it. Matrices are column-major, and the camera looks down -Z.
struct MatrixCamera {
  std::array<double, 16> view{};
  std::array<double, 16> projection{};
  /// The depths that `projection` gives at the near and far planes.
  std::array<double, 2> depth_range{-1, 1};
};

/// A camera that the survey places: round an object, or inside a place. It is number `index` of `count`, and one alone
/// is the scene's start view.
struct AutoCamera {
  /// Takes the scene for a place, or for an object, whatever the survey finds.
  std::optional<bool> inside{};
  uint32_t index = 0;
  uint32_t count = 1;
  /// In place of 45° for an object, and 65° in a place.
  std::optional<double> fov{};
};

using AnyCamera = std::variant<AutoCamera, Camera, MatrixCamera>;

struct Canvas {
  /// In pixels, up to 16,384.
  uint32_t width = 1280;
  uint32_t height = 720;
  /// Red, green, blue and alpha, each from 0 to 1.
  std::array<float, 4> background{0, 0, 0, 1};
};

enum class PictureEncoding {
  /// Rows of RGBA bytes from the top down, in sRGB, not premultiplied.
  kPixels,
  kPng,
  /// Lossy.
  kWebp,
};

struct Comparison {
  /// Of red, green and blue over all the views, in dB. Infinite if the pictures are the same.
  double psnr = 0;
  /// The mean structural similarity of their luma, up to 1.
  double ssim = 0;
};

}  // namespace splatpack
