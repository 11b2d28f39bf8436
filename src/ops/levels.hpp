#pragma once

#include "scene/scene.hpp"
#include "splatpack/write_options.hpp"

namespace splatpack {

/// A scene's levels of detail, cut into the leaves of one complete binary tree. Only a few runs or regions of it are
/// in memory at a time, where the host has a disk.
struct LevelTree {
  RowStore store;
  /// The rows of each leaf. It is indexed by level, finest first, and then by leaf from left to right.
  std::vector<std::vector<Extents>> levels{};
  /// The splats that are drawn at every level.
  Extents environment{};

  uint64_t countAt(size_t level) const;
};

/// Reads a whole scene into a tree. Each input is one level, unless the options ask for levels to be generated. Up to
/// `workers` workers generate them.
Task<LevelTree> buildLevelTree(Scene& scene, const WriteOptions& options, size_t workers, Progress progress);

}  // namespace splatpack
