#include "collision/rays.hpp"

#include <limits>

namespace splatpack::collision {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// The radii around a hit, in voxels, within which its open side is found and within which a plane is fitted.
constexpr int kSideRadius = 2;
constexpr int kFitRadius = 3;
/// A disc is sampled on a grid of 5 by 5 without its corners.
constexpr size_t kDiscSamples = 21;
/// Samples within this many voxels of the median belong to the same surface. Their mean smooths out the voxels' steps.
constexpr double kSameSurface = 1.5;

int32_t floorWithin(double value, int32_t min, int32_t max) {
  return value >= max ? max : value > min ? static_cast<int32_t>(value) : min;
}

bool isInGrid(const Octree& octree, const Vector& at) {
  for (int axis = 0; axis < 3; ++axis)
    if (!(at[axis] >= octree.first()[axis] && at[axis] < octree.end()[axis])) return false;
  return true;
}

VoxelIndex voxelNearest(const Octree& octree, const Vector& at) {
  VoxelIndex voxel;
  for (int axis = 0; axis < 3; ++axis)
    voxel[axis] = floorWithin(at[axis], octree.first()[axis], octree.end()[axis] - 1);
  return voxel;
}

/// Where a ray from outside enters the grid. Distances are in voxels.
std::optional<Crossing> enterGrid(const Octree& octree, const Vector& start, const Vector& direction) {
  Crossing entry;
  double exit = kInfinity;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = octree.first()[axis] - start[axis];
    const double high = octree.end()[axis] - start[axis];
    if (low == high || (direction[axis] == 0 && (low > 0 || high <= 0))) return {};
    if (direction[axis] == 0) continue;
    const double near = (direction[axis] > 0 ? low : high) / direction[axis];
    if (near >= entry.distance) entry = {near, {}, axis};
    exit = std::min(exit, (direction[axis] > 0 ? high : low) / direction[axis]);
  }
  if (!(entry.distance < exit)) return {};
  entry.voxel = voxelNearest(octree, start + direction * entry.distance);
  return entry;
}

/// Finds where a ray leaves the cell that it entered at `from`. `side` is the cell's size. Distances are in voxels.
Crossing leaveCell(const Octree& octree, const Vector& start, const Vector& direction, const Crossing& from,
                   int32_t side) {
  Crossing next{kInfinity, from.voxel, 0};
  VoxelIndex last;
  for (int axis = 0; axis < 3; ++axis) {
    const int32_t corner = from.voxel[axis] & -side;
    const bool rises = direction[axis] > 0;
    last[axis] = rises ? std::min(corner + side, octree.end()[axis]) - 1 : std::max(corner, octree.first()[axis]);
    if (direction[axis] == 0) continue;
    const double distance = (last[axis] + (rises ? 1 : 0) - start[axis]) / direction[axis];
    if (distance < next.distance) next = {distance, from.voxel, axis};
  }
  // No coordinate may go backwards by rounding, or the ray could circle for ever.
  for (int axis = 0; axis < 3; ++axis) {
    const auto [min, max] = std::minmax(from.voxel[axis], last[axis]);
    if (direction[axis] != 0) next.voxel[axis] = floorWithin(start[axis] + direction[axis] * next.distance, min, max);
  }
  next.voxel[next.axis] = last[next.axis] + (direction[next.axis] > 0 ? 1 : -1);
  return next;
}

/// Returns a vector that points away from the centroid of the solid voxels around an empty voxel. It only approximates
/// the normal, but unlike a gradient it does not vanish on a sheet that is one voxel thick.
Vector awayFromSolid(const Octree& octree, const VoxelIndex& empty) {
  Vector sum;
  for (int z = -kSideRadius; z <= kSideRadius; ++z) {
    for (int y = -kSideRadius; y <= kSideRadius; ++y) {
      for (int x = -kSideRadius; x <= kSideRadius; ++x)
        if (octree.isSolid({empty[0] + x, empty[1] + y, empty[2] + z})) sum = sum - Vector{1.0 * x, 1.0 * y, 1.0 * z};
    }
  }
  return sum;
}

/// Returns the offset along `axis` from `voxel` to the nearest solid voxel whose neighbour in the direction `sign` is
/// empty.
std::optional<int> surfaceOffset(const Octree& octree, const VoxelIndex& voxel, int axis, int sign) {
  for (int i = 0; i <= 2 * kFitRadius; ++i) {
    const int offset = i % 2 == 0 ? i / 2 : -(i + 1) / 2;
    VoxelIndex at = voxel;
    at[axis] += offset;
    if (!octree.isSolid(at)) continue;
    at[axis] += sign;
    if (!octree.isSolid(at)) return offset;
  }
  return {};
}

/// The normal of the least-squares plane through the surface around a voxel, seen along an axis. Columns count only in
/// opposite pairs, so the plane's offset drops out, and an edge or a wall beside the voxel does not tilt it.
Vector fitNormal(const Octree& octree, const VoxelIndex& voxel, int axis, int sign) {
  const int u_axis = (axis + 1) % 3;
  const int v_axis = (axis + 2) % 3;
  const auto offset_at = [&](int u, int v) {
    VoxelIndex at = voxel;
    at[u_axis] += u;
    at[v_axis] += v;
    return surfaceOffset(octree, at, axis, sign);
  };
  // The small starting values give a slope of zero in a direction that has no pairs.
  double uu = 1e-9, vv = 1e-9, uv = 0, u_rise = 0, v_rise = 0;
  for (int v = 0; v <= kFitRadius; ++v) {
    for (int u = v == 0 ? 1 : -kFitRadius; u <= kFitRadius; ++u) {
      const auto ahead = offset_at(u, v);
      const auto behind = offset_at(-u, -v);
      if (!ahead || !behind) continue;
      const double rise = (*ahead - *behind) / 2.0;
      uu += u * u;
      vv += v * v;
      uv += u * v;
      u_rise += u * rise;
      v_rise += v * rise;
    }
  }
  const double determinant = uu * vv - uv * uv;
  Vector normal;
  normal[axis] = sign;
  normal[u_axis] = sign * (uv * v_rise - vv * u_rise) / determinant;
  normal[v_axis] = sign * (uv * u_rise - uu * v_rise) / determinant;
  return normal * (1 / length(normal));
}

Vector normalAt(const Octree& octree, const Crossing& hit, const Vector& direction) {
  if (hit.axis < 0) return direction * -1;
  Vector face;
  face[hit.axis] = direction[hit.axis] > 0 ? -1 : 1;
  VoxelIndex front = hit.voxel;
  front[hit.axis] += static_cast<int32_t>(face[hit.axis]);
  // The face that was hit may be the side of one step of a slope, so fit the plane along the axis that the slope faces
  // most.
  const Vector away = awayFromSolid(octree, front) + face;
  int axis = hit.axis;
  for (int other = 0; other < 3; ++other)
    if (std::abs(away[other]) > std::abs(away[axis])) axis = other;
  const Vector normal = fitNormal(octree, hit.voxel, axis, away[axis] < 0 ? -1 : 1);
  return dot(normal, direction) < 0 ? normal : face;
}

}  // namespace

std::optional<Crossing> trace(const Octree& octree, const Vector& origin, const Vector& direction, double far,
                              Space sought) {
  const Vector start = octree.toGrid(origin);
  const bool seeks_solid = sought == Space::kSolid;
  const bool seeks_outside = octree.is_outside_solid == seeks_solid;
  std::optional<Crossing> at = Crossing{0, voxelNearest(octree, start), -1};
  if (!isInGrid(octree, start)) {
    if (seeks_outside) return at;
    at = enterGrid(octree, start, direction);
  }
  while (at && at->distance * octree.voxelSize() <= far) {
    const bool is_inside = octree.contains(at->voxel);
    if (!is_inside && !seeks_outside) break;
    const OctreeCell cell = is_inside ? octree.cellAt(at->voxel) : OctreeCell{seeks_solid, 1};
    if (cell.is_solid == seeks_solid) return Crossing{at->distance * octree.voxelSize(), at->voxel, at->axis};
    at = leaveCell(octree, start, direction, *at, cell.side);
  }
  return {};
}

bool isSolid(const Octree& octree, const Vector& point) {
  const Vector at = octree.toGrid(point);
  return isInGrid(octree, at) ? octree.cellAt(voxelNearest(octree, at)).is_solid : octree.is_outside_solid;
}

std::optional<Hit> raycast(const Octree& octree, const Vector& origin, const Vector& direction, double far) {
  const auto hit = trace(octree, origin, direction, far);
  if (!hit) return {};
  return Hit{origin + direction * hit->distance, normalAt(octree, *hit, direction), hit->distance};
}

std::optional<Ground> findGround(const Octree& octree, const Vector& centre, double radius, double far) {
  std::array<double, kDiscSamples> depths;
  size_t count = 0;
  for (int z = -2; z <= 2; ++z) {
    for (int x = -2; x <= 2; ++x) {
      if (x * x + z * z > 5) continue;
      const auto hit = trace(octree, centre + Vector{1.0 * x, 0, 1.0 * z} * (radius / std::sqrt(5.0)), kDown, far);
      const double depth = !hit ? kInfinity : hit->axis < 0 ? -kInfinity : hit->distance;
      size_t place = count++;
      for (; place > 0 && depths[place - 1] > depth; --place) depths[place] = depths[place - 1];
      depths[place] = depth;
    }
  }
  const double median = depths[kDiscSamples / 2];
  if (!std::isfinite(median)) return {};
  double sum = 0;
  double weight = 0;
  for (const double depth : depths) {
    if (std::abs(depth - median) > kSameSurface * octree.voxelSize()) continue;
    sum += depth;
    weight += 1;
  }
  constexpr size_t kThird = kDiscSamples / 3;
  double unevenness = kInfinity;
  for (size_t last = kDiscSamples / 2; last < kDiscSamples / 2 + kThird; ++last)
    unevenness = std::min(unevenness, depths[last] - depths[last + 1 - kThird]);
  return Ground{centre.y - sum / weight, unevenness};
}

std::optional<Hit> groundBelow(const Octree& octree, const Vector& centre, double radius, double far) {
  const auto ground = findGround(octree, centre, radius, far);
  if (!ground) return {};
  const Vector point{centre.x, ground->height, centre.z};
  // The middle of the disc may be over a hole or a bump, whose normal is not the ground's.
  const auto under = raycast(octree, centre, kDown, far);
  const bool is_same = under && std::abs(under->point.y - ground->height) <= kSameSurface * octree.voxelSize();
  return Hit{point, is_same ? under->normal : kUp, centre.y - ground->height};
}

}  // namespace splatpack::collision
