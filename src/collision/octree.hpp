#pragma once

#include <bit>
#include <cstdint>

#include "collision/vector.hpp"
#include "core/buffer.hpp"

namespace splatpack::collision {

/// The fields of a `.voxel.json` that describe its `.voxel.bin`.
struct OctreeHeader {
  Box grid_bounds;
  double voxel_size = 0;
  uint32_t tree_depth = 0;
  uint32_t node_count = 0;
  uint32_t leaf_data_count = 0;
  /// Version 1.0 uses a PLY's axes, which are the upright axes rotated by 180° about X. Later versions use PlayCanvas's
  /// axes, which are the upright axes rotated by 180° about Y.
  bool has_ply_axes = false;
};

/// A voxel's coordinates in the root cube.
using VoxelIndex = std::array<int32_t, 3>;

/// A cube of voxels that are all solid or all empty. Its corner is a multiple of its side.
struct OctreeCell {
  bool is_solid;
  int32_t side;
};

/// The sparse voxel octree of PlayCanvas's voxel format, in upright axes. Queries read the file's own words.
class Octree {
 public:
  /// Checks the header, and allocates memory for the file. Fill `words()`, and then call `validate()` before any query.
  Status open(const OctreeHeader& header);
  std::span<uint32_t> words() { return words_.span(); }
  Status validate() const;

  /// Whether the space outside the grid is solid, as it is around a place. The format leaves this to its reader.
  bool is_outside_solid = true;

  double voxelSize() const { return voxel_size_; }
  /// The grid is the voxels from `first()` up to, but not including, `end()`.
  const VoxelIndex& first() const { return first_; }
  const VoxelIndex& end() const { return end_; }
  Box bounds() const { return {toWorld(first_), toWorld(end_)}; }
  /// Converts a point to voxel units, measured from the corner of the root cube.
  Vector toGrid(const Vector& point) const { return (point - origin_) * (1 / voxel_size_); }
  Vector toWorld(const VoxelIndex& corner) const {
    return origin_ + Vector{1.0 * corner[0], 1.0 * corner[1], 1.0 * corner[2]} * voxel_size_;
  }

  bool contains(const VoxelIndex& voxel) const;
  /// The largest stored cell that holds a voxel of the grid.
  OctreeCell cellAt(const VoxelIndex& voxel) const;
  bool isSolid(const VoxelIndex& voxel) const { return contains(voxel) ? cellAt(voxel).is_solid : is_outside_solid; }

  /// Calls `visit(box, is_solid)` from the root down. For a box that is partly solid, `visit` returns whether to
  /// descend into it.
  template <typename Visitor>
  void traverse(const Visitor& visit) const {
    if (node_count_ > 0) traverseNode(words_[0], {}, side_, visit);
  }

 private:
  static constexpr uint32_t kSolidLeaf = 0xFF000000;
  static constexpr int32_t kLeafSide = 4;

  static uint32_t childMask(uint32_t word) { return word >> 24; }
  static uint32_t firstChild(uint32_t word) { return word & 0xFFFFFF; }

  /// Sets `child` to the word of an interior node's octant. False if that octant is empty.
  bool findChild(uint32_t word, uint32_t octant, uint32_t& child) const {
    const uint32_t bit = 1U << (octant ^ octant_mirror_);
    if ((childMask(word) & bit) == 0) return false;
    child = words_[firstChild(word) + std::popcount(childMask(word) & (bit - 1))];
    return true;
  }

  /// `voxel` is x + 4y + 16z within a mixed leaf.
  bool isSolidInLeaf(uint32_t word, uint32_t voxel) const {
    const uint32_t bit = voxel ^ voxel_mirror_;
    return (words_[node_count_ + 2 * word + bit / 32] >> (bit % 32) & 1) != 0;
  }

  template <typename Visitor>
  void traverseNode(uint32_t word, const VoxelIndex& corner, int32_t side, const Visitor& visit) const {
    const auto [x, y, z] = corner;
    const auto box_at = [this](const VoxelIndex& at, int32_t size) {
      return Box{toWorld(at), toWorld({at[0] + size, at[1] + size, at[2] + size})};
    };
    if (!visit(box_at(corner, side), word == kSolidLeaf) || word == kSolidLeaf) return;
    if (childMask(word) == 0) {
      for (int32_t i = 0; i < 64; ++i)
        if (isSolidInLeaf(word, i)) visit(box_at({x + i % 4, y + i / 4 % 4, z + i / 16}, 1), true);
      return;
    }
    const int32_t half = side / 2;
    for (int32_t i = 0; i < 8; ++i) {
      if (uint32_t child = 0; findChild(word, i, child))
        traverseNode(child, {x + i % 2 * half, y + i / 2 % 2 * half, z + i / 4 * half}, half, visit);
    }
  }

  Buffer<uint32_t> words_;
  uint32_t node_count_ = 0;
  uint32_t depth_ = 0;
  /// The side of the root cube, in voxels.
  int32_t side_ = 0;
  /// Two axes run backwards in the file. These masks flip their bits in an octant's index, and in a voxel's index
  /// within its leaf.
  uint32_t octant_mirror_ = 0;
  uint32_t voxel_mirror_ = 0;
  Vector origin_;
  double voxel_size_ = 1;
  VoxelIndex first_{};
  VoxelIndex end_{};
};

}  // namespace splatpack::collision
