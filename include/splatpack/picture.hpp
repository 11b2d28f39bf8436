#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "splatpack/steps.hpp"

namespace splatpack {

/// A camera that is given by its position and target. Coordinates are those of the upright scene, in which Y is up.
struct Camera {
  Point3 position{};
  /// The point that the camera looks at. The default is the centre of the scene's subject.
  std::optional<Point3> target{};
  Point3 up{0, 1, 0};
  /// The vertical field of view, in degrees.
  double fov = 45;
  /// Makes the camera orthographic: the height of the picture, in the scene's units.
  std::optional<double> orthographic_height{};
};

/// A camera that is given by a renderer's matrices. They are column-major, and the camera looks down -Z.
struct MatrixCamera {
  std::array<double, 16> view{};
  std::array<double, 16> projection{};
  /// The depths that `projection` gives at the near and far planes.
  std::array<double, 2> depth_range{-1, 1};
};

/// A camera that is placed automatically, around an object or inside a place such as a room. It is view `index` of a
/// set of `count` views. With a count of 1, it is the scene's start view.
struct AutoCamera {
  /// True treats the scene as a place and false as an object. By default the survey decides.
  std::optional<bool> inside{};
  uint32_t index = 0;
  uint32_t count = 1;
  /// The vertical field of view, in degrees. The default is 45 for an object, and 65 in a place.
  std::optional<double> fov{};
};

using AnyCamera = std::variant<AutoCamera, Camera, MatrixCamera>;

struct Canvas {
  /// The picture's size in pixels. Each side can be up to 16,384.
  uint32_t width = 1280;
  uint32_t height = 720;
  /// Red, green, blue and alpha, each from 0 to 1.
  std::array<float, 4> background{0, 0, 0, 1};
};

enum class PictureEncoding {
  /// Rows of RGBA bytes from the top down, in sRGB, not premultiplied.
  kPixels,
  kPng,
  /// A lossy WebP file.
  kWebp,
};

/// How alike two scenes look in a set of views.
struct Scores {
  /// The peak signal-to-noise ratio of red, green and blue over those views, in dB. It is infinite for equal pictures.
  double psnr = 0;
  /// The mean structural similarity of the pictures' luma. It is 1 for equal pictures.
  double ssim = 0;
};

/// The scores over all views, and over each kind of automatic view.
struct Comparison : Scores {
  /// The views from an object's radius, or from where a visitor can stand in a place.
  std::optional<Scores> close_views{};
  /// The views that show the whole of an object. A place has none.
  std::optional<Scores> far_views{};
  /// The bytes of a PNG file, if it was asked for. It shows the view with the lowest PSNR three times: the first scene,
  /// the second, and their difference times eight.
  std::vector<uint8_t> side_by_side{};
};

}  // namespace splatpack
