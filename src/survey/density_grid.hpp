#pragma once

#include <unordered_map>

#include "survey/voxel_grid.hpp"

namespace splatpack::survey {

/// Adds up how much light the splats in each voxel stop. It stores only the blocks of voxels that a splat reaches, and
/// doubles the size of its voxels whenever those would take more than 130 MB.
class DensityGrid {
 public:
  /// `frame` rotates the scene's numbers into those of the grid.
  DensityGrid(const GridShape& shape, const Matrix3& frame) : shape_(shape), frame_(frame) {}

  /// A visible splat. What lies outside the grid is left out.
  void add(const Splat& splat);
  void add(const Block& block);

  /// The voxels that stop a good part of the light, without those that stand alone.
  VoxelGrid solidVoxels() const;

 private:
  static constexpr int kSide = GridShape::kBlockSide;
  /// The coverage in each voxel, over the area of a voxel's face.
  using VoxelBlock = std::array<float, size_t{kSide} * kSide * kSide>;

  /// `at` is in voxels.
  void deposit(const Point3& at, double depth);
  void coarsen();

  GridShape shape_;
  Matrix3 frame_;
  std::unordered_map<uint64_t, VoxelBlock> blocks_;
  /// The block that was used last, since the next splat is usually near.
  uint64_t last_key_ = UINT64_MAX;
  VoxelBlock* last_block_ = nullptr;
};

}  // namespace splatpack::survey
