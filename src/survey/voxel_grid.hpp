#pragma once

#include "survey/subject.hpp"

namespace splatpack::survey {

/// Where a grid of cubic voxels lies. Y is up.
struct GridShape {
  /// Each side is a multiple of this, as those of a `.voxel.json` are.
  static constexpr int kBlockSide = 4;

  Point3 origin{};
  double voxel_size = 1;
  std::array<int, 3> size{};

  /// The grid that covers a box. Its voxels are made larger if it would have more than four million columns.
  static GridShape covering(const Box& box, double voxel_size);

  Box bounds() const { return {origin, pointAt(size[0], size[1], size[2])}; }
  /// Of a place that is measured in voxels, and the reverse.
  Point3 pointAt(double x, double y, double z) const { return origin + Point3{x, y, z} * voxel_size; }
  Point3 inVoxels(const Point3& point) const { return (point - origin) * (1 / voxel_size); }

  size_t columnCount() const { return static_cast<size_t>(size[0]) * size[2]; }
  bool hasColumn(int x, int z) const { return x >= 0 && x < size[0] && z >= 0 && z < size[2]; }
  size_t columnIndex(int x, int z) const { return static_cast<size_t>(z) * size[0] + x; }
};

/// The voxels of a column from `bottom` up to, but without, `top`.
struct VoxelRun {
  uint16_t bottom = 0;
  uint16_t top = 0;

  static VoxelRun of(int bottom, int top) { return {static_cast<uint16_t>(bottom), static_cast<uint16_t>(top)}; }
  int height() const { return top - bottom; }
};

/// Which voxels are solid, as runs in each column. Its size goes with a scene's area, and not with its volume.
class VoxelGrid {
 public:
  VoxelGrid() = default;
  /// All of it is empty.
  explicit VoxelGrid(const GridShape& shape) : shape_(shape), columns_(shape.columnCount()) {}

  const GridShape& shape() const { return shape_; }

  /// The solid runs, from the bottom up. No two touch. There are none outside the grid.
  std::span<const VoxelRun> column(int x, int z) const;
  /// Each column is set at most once.
  void setColumn(int x, int z, std::span<const VoxelRun> runs);

  /// The empty run that holds this voxel, which has no height if the voxel is solid.
  VoxelRun gapAt(int x, int y, int z) const;
  bool isSolid(int x, int y, int z) const;
  size_t runCount() const { return runs_.size(); }

  /// How far a ray goes along a unit direction before it meets a solid voxel. Infinite if that is beyond `reach`.
  double castRay(const Point3& from, const Point3& direction, double reach = INFINITY) const;

 private:
  struct ColumnRuns {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  GridShape shape_;
  std::vector<ColumnRuns> columns_;
  std::vector<VoxelRun> runs_;
};

}  // namespace splatpack::survey
