#pragma once

#include "core/result.hpp"
#include "survey/voxel_grid.hpp"

// PlayCanvas's collision voxels, version 1.1: a sparse octree in `NAME.voxel.bin`, which `NAME.voxel.json` describes.
namespace splatpack::voxel {

/// Converts between the upright space and the format's space, in either direction: a rotation by 180° about Y.
/// PlayCanvas stands a PLY upright by rotating it 180° about Z, and we rotate it about X.
inline constexpr Matrix3 kFromUpright{{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};

struct Files {
  std::string json;
  /// The nodes, and then the masks of the mixed leaves.
  std::vector<uint32_t> words;
};

/// The grid and the scene's bounds are in the format's space.
Result<Files> write(const survey::VoxelGrid& grid, const survey::Box& scene_bounds);

}  // namespace splatpack::voxel
