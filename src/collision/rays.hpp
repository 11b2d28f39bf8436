#pragma once

#include <optional>

#include "collision/octree.hpp"

namespace splatpack::collision {

struct Hit {
  Vector point;
  /// The surface normal. It has unit length, and points to the side that the ray came from.
  Vector normal;
  double distance = 0;
};

/// Where a ray first meets the kind of space that it looks for.
struct Crossing {
  double distance = 0;
  VoxelIndex voxel{};
  /// The axis of the face through which the ray entered the voxel, or -1 if the ray started inside it.
  int axis = -1;
};

enum class Space : uint8_t { kEmpty, kSolid };

/// Follows a ray, whose direction has unit length, through the cells of the tree.
std::optional<Crossing> trace(const Octree& octree, const Vector& origin, const Vector& direction, double far,
                              Space sought = Space::kSolid);

bool isSolid(const Octree& octree, const Vector& point);

/// Finds the first solid surface along a ray. The normal is fitted to the surrounding voxels, so a slope gives a
/// sloping normal and not that of one voxel's face. A ray that starts in solid space hits at once, with a normal that
/// points back along it.
std::optional<Hit> raycast(const Octree& octree, const Vector& origin, const Vector& direction, double far);

struct Ground {
  double height = 0;
  /// The range of heights in the most even third of the disc. It is small on a stair, and large on a cushion's edge.
  double unevenness = 0;
};

/// Finds the ground under a horizontal disc, at most `far` below it. The height is the median over the disc, so small
/// bumps and holes are ignored. Returns nothing if most of the disc is in solid space or has nothing under it.
std::optional<Ground> findGround(const Octree& octree, const Vector& centre, double radius, double far);

/// Works like `findGround`, and also gives the ground's normal.
std::optional<Hit> groundBelow(const Octree& octree, const Vector& centre, double radius, double far);

}  // namespace splatpack::collision
