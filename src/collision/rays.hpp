#pragma once

#include <optional>

#include "collision/octree.hpp"

namespace splatpack::collision {

struct Hit {
  Vector point;
  /// Of unit length, and on the side that the ray came from.
  Vector normal;
  double distance = 0;
};

/// Where a ray first meets the kind of space that it looks for.
struct Crossing {
  double distance = 0;
  VoxelIndex voxel{};
  /// The axis of the face through which it came, or -1 if it started there.
  int axis = -1;
};

enum class Space : uint8_t { kEmpty, kSolid };

/// Follows a ray, whose direction has unit length, through the cells of the tree.
std::optional<Crossing> trace(const Octree& octree, const Vector& origin, const Vector& direction, double far,
                              Space sought = Space::kSolid);

bool isSolid(const Octree& octree, const Vector& point);

/// The first solid surface. Its normal is fitted to the voxels round it, so a slope does not give the faces of its
/// steps. A ray that starts in solid space hits at once, with a normal that opposes it.
std::optional<Hit> raycast(const Octree& octree, const Vector& origin, const Vector& direction, double far);

struct Ground {
  double height = 0;
  /// The range of heights in the most even third of the disc. It is small on a stair, and large on a cushion's edge.
  double unevenness = 0;
};

/// The ground under a level disc, at most `far` below it. Its height is that of the greater part of the disc, so
/// small bumps and holes do not count. There is none if most of the disc is in solid space, or has nothing under it.
std::optional<Ground> findGround(const Octree& octree, const Vector& centre, double radius, double far);

/// The same, with a normal.
std::optional<Hit> groundBelow(const Octree& octree, const Vector& centre, double radius, double far);

}  // namespace splatpack::collision
