#include "survey/voxel_grid.hpp"

namespace splatpack::survey {

GridShape GridShape::covering(const Box& box, double voxel_size) {
  constexpr double kMaxColumns = 4e6;
  constexpr double kMaxSide = 16'000;
  const Point3 sides = box.size();
  GridShape shape{box.min, voxel_size};
  shape.voxel_size = std::max({voxel_size, std::sqrt(sides[0] * sides[2] / kMaxColumns), box.longestSide() / kMaxSide});
  for (size_t axis = 0; axis < 3; ++axis) {
    shape.size[axis] = kBlockSide * (1 + static_cast<int>(sides[axis] / shape.voxel_size / kBlockSide));
  }
  return shape;
}

std::span<const VoxelRun> VoxelGrid::column(int x, int z) const {
  if (!shape_.hasColumn(x, z)) return {};
  const ColumnRuns& found = columns_[shape_.columnIndex(x, z)];
  return std::span(runs_).subspan(found.first, found.count);
}

void VoxelGrid::setColumn(int x, int z, std::span<const VoxelRun> runs) {
  columns_[shape_.columnIndex(x, z)] = {static_cast<uint32_t>(runs_.size()), static_cast<uint32_t>(runs.size())};
  runs_.insert(runs_.end(), runs.begin(), runs.end());
}

VoxelRun VoxelGrid::gapAt(int x, int y, int z) const {
  int bottom = 0;
  for (const VoxelRun& run : column(x, z)) {
    if (y < run.bottom) return VoxelRun::of(bottom, run.bottom);
    if (y < run.top) return {};
    bottom = run.top;
  }
  return VoxelRun::of(bottom, shape_.size[1]);
}

bool VoxelGrid::isSolid(int x, int y, int z) const {
  return std::ranges::any_of(column(x, z), [&](const VoxelRun& run) { return y >= run.bottom && y < run.top; });
}

double VoxelGrid::castRay(const Point3& from, const Point3& direction, double reach) const {
  // In voxels. Such a step cannot pass through a wall that is one voxel thick.
  constexpr double kStep = 0.8;
  const Box inside{{}, {shape_.size[0] - 1e-6, INFINITY, shape_.size[2] - 1e-6}};
  const Point3 start = shape_.inVoxels(from);
  const double end = std::min(reach / shape_.voxel_size, 1.0 * shape_.size[0] + shape_.size[1] + shape_.size[2]);
  for (int steps = 0; steps * kStep < end; ++steps) {
    const Point3 at = start + direction * (steps * kStep);
    if (!inside.contains(at)) break;
    if (isSolid(static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2]))) {
      return steps * kStep * shape_.voxel_size;
    }
  }
  return INFINITY;
}

}  // namespace splatpack::survey
