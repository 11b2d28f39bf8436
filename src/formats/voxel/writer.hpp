#pragma once

#include "core/result.hpp"
#include "survey/voxel_grid.hpp"

// PlayCanvas's collision voxels, version 1.1: a sparse octree in `NAME.voxel.bin`, which `NAME.voxel.json` describes.
namespace splatpack::voxel {

/// From the upright space to that of the format, and back: half a turn about Y. PlayCanvas stands a PLY upright with
/// half a turn about Z, where we take one about X.
inline constexpr Matrix3 kFromUpright{{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};

struct Files {
  std::string json;
  /// The nodes, and then the masks of the mixed leaves.
  std::vector<uint32_t> words;
};

/// The grid and the scene's bounds are in the format's space.
Result<Files> write(const survey::VoxelGrid& grid, const survey::Box& scene_bounds);

}  // namespace splatpack::voxel
