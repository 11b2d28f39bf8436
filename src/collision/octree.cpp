#include "collision/octree.hpp"

namespace splatpack::collision {
namespace {

/// The format's indices have 24 bits.
constexpr uint32_t kMaxEntries = 1U << 24;
/// At this depth the root cube has 2^26 voxels on a side, so coordinates easily fit in 32 bits.
constexpr uint32_t kMaxDepth = 24;
/// Within these limits, the square of any distance in the grid neither overflows nor underflows a double.
constexpr double kMinVoxelSize = 1e-12;
constexpr double kMaxCoordinate = 1e15;

Problem badField(const char* path, std::string_view expected) {
  return {code::kInvalidProperty, path, text({path, " must be ", expected, "."})};
}

Problem badNode(uint32_t node, std::string_view fault) {
  return {code::kInvalidData, text({"byte ", uint64_t{node} * 4}),
          text({"Node ", node, " of the voxels ", fault, "."})};
}

}  // namespace

Status Octree::open(const OctreeHeader& header) {
  const auto& [min, max] = header.grid_bounds;
  if (!(header.voxel_size >= kMinVoxelSize && header.voxel_size <= kMaxCoordinate))
    return badField("/voxelResolution", "a number from 1e-12 to 1e15");
  if (header.tree_depth < 1 || header.tree_depth > kMaxDepth)
    return badField("/treeDepth", text({"from 1 to ", kMaxDepth}));
  if (header.node_count > kMaxEntries) return badField("/nodeCount", text({"at most ", kMaxEntries}));
  if (header.leaf_data_count > 2 * kMaxEntries || header.leaf_data_count % 2 != 0)
    return badField("/leafDataCount", text({"even, and at most ", 2 * kMaxEntries}));

  depth_ = header.tree_depth;
  side_ = kLeafSide << depth_;
  voxel_size_ = header.voxel_size;
  octant_mirror_ = header.has_ply_axes ? 0b110 : 0b101;
  voxel_mirror_ = header.has_ply_axes ? 0b11'11'00 : 0b11'00'11;
  for (int axis = 0; axis < 3; ++axis) {
    const double voxels = kLeafSide * std::round((max[axis] - min[axis]) / (kLeafSide * voxel_size_));
    if (!(voxels >= 0 && std::abs(min[axis]) <= kMaxCoordinate))
      return badField("/gridBounds", "a box within 1e15 of the origin, with max not below min");
    if (voxels > side_) return badField("/treeDepth", "large enough for gridBounds");
    const bool is_backwards = (octant_mirror_ >> axis & 1) != 0;
    origin_[axis] = is_backwards ? -(min[axis] + side_ * voxel_size_) : min[axis];
    first_[axis] = is_backwards ? side_ - static_cast<int32_t>(voxels) : 0;
    end_[axis] = first_[axis] + static_cast<int32_t>(voxels);
  }
  node_count_ = header.node_count;
  return words_.allocate(uint64_t{header.node_count} + header.leaf_data_count);
}

Status Octree::validate() const {
  // Children follow their parent, so one pass finds each node's depth. It is stored plus one, and 0 is "no parent".
  Buffer<uint8_t> depths;
  SPLATPACK_TRY(depths.allocate(node_count_));
  if (node_count_ > 0) depths[0] = 1;
  const size_t mixed_leaves = (words_.size() - node_count_) / 2;
  for (uint32_t node = 0; node < node_count_; ++node) {
    const uint32_t word = words_[node];
    if (depths[node] == 0) return badNode(node, "has no parent");
    if (word == kSolidLeaf) continue;
    const bool is_deepest = depths[node] > depth_;
    if (childMask(word) == 0) {
      if (!is_deepest) return badNode(node, "is a mixed leaf above treeDepth");
      if (word >= mixed_leaves) return badNode(node, "names a leaf past leafDataCount");
      continue;
    }
    if (is_deepest) return badNode(node, "has children below treeDepth");
    const uint32_t end = firstChild(word) + std::popcount(childMask(word));
    if (end > node_count_) return badNode(node, "has children past nodeCount");
    for (uint32_t child = firstChild(word); child < end; ++child) {
      if (depths[child] != 0) return badNode(node, "has a child that is elsewhere in the tree too");
      depths[child] = depths[node] + 1;
    }
  }
  return {};
}

bool Octree::contains(const VoxelIndex& voxel) const {
  for (int axis = 0; axis < 3; ++axis)
    if (voxel[axis] < first_[axis] || voxel[axis] >= end_[axis]) return false;
  return true;
}

OctreeCell Octree::cellAt(const VoxelIndex& voxel) const {
  const auto [x, y, z] = voxel;
  if (node_count_ == 0) return {false, side_};
  uint32_t word = words_[0];
  for (int32_t side = side_;;) {
    if (word == kSolidLeaf) return {true, side};
    if (childMask(word) == 0) return {isSolidInLeaf(word, x % 4 + y % 4 * 4 + z % 4 * 16), 1};
    side /= 2;
    const uint32_t octant = ((x & side) != 0 ? 1 : 0) | ((y & side) != 0 ? 2 : 0) | ((z & side) != 0 ? 4 : 0);
    if (!findChild(word, octant, word)) return {false, side};
  }
}

}  // namespace splatpack::collision
