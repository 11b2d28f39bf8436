#pragma once

#include <optional>

#include "survey/voxel_grid.hpp"

namespace splatpack::survey {

/// A grid in which all is solid but the space that a visitor can walk to from `eye`, and what lies within arm's reach
/// of that. Holes in its floor are filled, and bumps are smoothed. Absent if there is no room to walk at `eye`.
std::optional<VoxelGrid> carveFreeSpace(const VoxelGrid& solid, const Point3& eye, double eye_height);

}  // namespace splatpack::survey
