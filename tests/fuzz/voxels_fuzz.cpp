#include <cstring>

#include "collision/paths.hpp"
#include "collision/rays.hpp"
#include "feed.hpp"

using namespace splatpack;
using namespace splatpack::collision;

namespace {

/// What precedes the words of a .voxel.bin: the numbers of its header, and the arguments of the queries.
struct Prefix {
  Box bounds;
  double voxel_size;
  /// As shares of the bounds.
  Vector from, to;
  uint32_t tree_depth, node_count, eye_voxels, flags;
};

void query(const Octree& octree, const Prefix& prefix) {
  const auto [min, max] = octree.bounds();
  Vector from, to;
  for (int axis = 0; axis < 3; ++axis) {
    from[axis] = min[axis] + prefix.from[axis] * (max[axis] - min[axis]);
    to[axis] = min[axis] + prefix.to[axis] * (max[axis] - min[axis]);
  }
  // JavaScript passes only finite numbers, and directions of unit length.
  if (!std::isnormal(length(to - from)) || !std::isfinite(length(from))) return;
  const Walker walker(octree, octree.voxelSize() * (1 + prefix.eye_voxels % 64));
  const Vector direction = (to - from) * (1 / length(to - from));
  const auto hit = raycast(octree, from, direction, 1e300);
  if (hit && hit->distance > 0 && isSolid(octree, from)) std::abort();
  groundBelow(octree, from, walker.radius(), 1e300);
  pushOut(octree, {from, to, walker.radius()});
  slideSphere(octree, from, from + direction * walker.eyeHeight(), walker.radius());
  const Vector feet = findStandingPlace(walker, from).value_or(from);
  walker.walk(feet, direction * walker.eyeHeight());
  if (findPath(walker, feet, to, walker.eyeHeight()).points.empty()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Prefix prefix;
  if (size < sizeof(prefix)) return 0;
  std::memcpy(&prefix, data, sizeof(prefix));
  Bytes input(data + sizeof(prefix), size - sizeof(prefix));
  const auto words = static_cast<uint32_t>(input.size() / sizeof(uint32_t));
  const uint32_t nodes = std::min(prefix.node_count, words);
  Octree octree;
  if (!octree.open(
          {prefix.bounds, prefix.voxel_size, prefix.tree_depth, nodes, words - nodes, (prefix.flags & 1) != 0}))
    return 0;
  fuzz::fill({reinterpret_cast<uint8_t*>(octree.words().data()), octree.words().size_bytes()}, input, input.size());
  octree.is_outside_solid = (prefix.flags & 2) != 0;
  if (octree.validate()) query(octree, prefix);
  return 0;
}
