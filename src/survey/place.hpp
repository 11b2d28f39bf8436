#pragma once

#include <optional>

#include "survey/voxel_grid.hpp"

namespace splatpack::survey {

/// A spot in free space where a visitor can stand.
struct Standpoint {
  /// Level directions, evenly spaced.
  static constexpr size_t kDirections = 24;
  static Point3 direction(double index);

  Point3 eye{};
  /// How far one sees in each direction. Infinite where there is nothing.
  std::array<double, kDirections> depth{};
  /// How good a view in each direction is, beside the scene's other views.
  std::array<double, kDirections> interest{};
};

/// The inside of a scene, in a frame whose Y is up.
struct Interior {
  /// Whether there is enough of it that the scene is a room or a street, and not an object with a hollow. A capture
  /// from the air is blurred from the ground, and is no place.
  bool is_place = false;
  /// Whether most of it has a ceiling.
  bool is_indoors = false;
  /// Above the ground, in the scene's units.
  double eye_height = 0;
  /// Of the grid that it was found in.
  double voxel_size = 0;
  /// Spread evenly over the ground. Empty if there is nowhere to stand.
  std::vector<Standpoint> standpoints{};
};

/// Looks for level ground that has things all round it. `frame` takes the scene's numbers to those of `grid`.
/// A scene that is no place gets standpoints only if `is_forced`.
Interior findInterior(const VoxelGrid& grid, std::span<const Splat> by_count, const Matrix3& frame, bool is_forced);

}  // namespace splatpack::survey
