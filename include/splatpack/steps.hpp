#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace splatpack {

using Point3 = std::array<double, 3>;

enum class Quality {
  /// Merges splats.
  kFast,
  /// Merges splats, and then refits them to pictures of the original.
  kBest,
};

/// How splats are merged, to one count or to levels of detail.
struct MergeOptions {
  Quality quality = Quality::kFast;
  /// The maximum opacity of a merged splat, from 1 to 1.5625. Only PLY and SOG version 3 can store more than 1.
  float max_opacity = 1;
};

/// The operations on a scene. Coordinates are the scene's own numbers or, with `upright`, those of the scene as it is
/// drawn, with Y up. With `invert`, a step drops the splats that it would keep.
namespace step {

/// Keeps the nth splat that reaches this step if bit `n % 8` of byte `n / 8` is set. Missing bytes count as zero.
struct Select {
  std::vector<uint8_t> bits{};
  bool invert = false;
};

/// Keeps the splats whose centres lie in a box, its surface included. A side may be infinite.
struct Crop {
  Point3 min{};
  Point3 max{};
  bool invert = false;
  bool upright = false;
};

struct CropSphere {
  Point3 center{};
  double radius = 0;
  bool invert = false;
  bool upright = false;
};

/// Keeps the splats whose value in a column, such as "opacity", "size" or "segment_id", lies from `min` to `max`.
struct Filter {
  std::string column{};
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool invert = false;
  bool upright = false;
};

/// Drops invalid and fully transparent splats, and those that are less opaque than this.
struct DropInvisible {
  float min_opacity = 1.0F / 255;
};

/// Scales about the origin, then rotates, then translates.
struct Transform {
  double scale = 1;
  /// A quaternion x, y, z, w of any length but zero.
  std::array<double, 4> rotate{0, 0, 0, 1};
  Point3 translate{};
  bool upright = false;
};

/// Stands the scene upright, levels its ground and puts that at y = 0, and centres its subject above the origin.
struct Straighten {
  /// If this is set, the scene is also scaled so that its subject has this height above the ground.
  std::optional<double> height{};
};

/// Drops stray splats that hang in the air. A strength of 2 also drops those at half the default distance from the
/// rest.
struct DropFloaters {
  float strength = 1;
};

/// Replaces the splats with fewer that look like them: `count` of them if that is given, or else `ratio` of them.
struct Simplify {
  double ratio = 1;
  std::optional<uint64_t> count{};
  MergeOptions merge{};
};

}  // namespace step

using Step = std::variant<step::Select, step::Crop, step::CropSphere, step::Filter, step::DropInvisible,
                          step::Transform, step::Straighten, step::DropFloaters, step::Simplify>;

}  // namespace splatpack
