#pragma once

#include "splat/sanitize.hpp"
#include "write/store.hpp"

namespace splatpack::sog {

/// Cuts the levels of a streamed SOG into the leaves of one complete binary tree.
class TreeWriter {
 public:
  /// The store holds the levels one after another, and `level_ends` says where each stops. Splats after the last
  /// level, an environment, stay outside the tree. There will be `2^depth` leaves.
  Status open(const SplatStore& store, std::span<const uint32_t> level_ends, int depth);

  /// Every level's splats, where the store has that level, but ordered leaf by leaf.
  std::span<const uint32_t> ids() const { return ids_.span(); }
  size_t count(size_t leaf, size_t level) const { return counts_[leaf * levels_ + level]; }
  /// Encloses the box of ±1σ around each splat of the leaf, at every level.
  const Bounds& bounds(size_t leaf) const { return bounds_[leaf]; }

 private:
  size_t levels_ = 0;
  Buffer<uint32_t> ids_;
  Buffer<uint32_t> counts_;
  Buffer<Bounds> bounds_;
};

}  // namespace splatpack::sog
