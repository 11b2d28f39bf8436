#pragma once

#include "splat/sanitize.hpp"
#include "write/store.hpp"

namespace splatpack::sog {

/// Cuts the levels of a streamed SOG into the leaves of one complete binary tree.
class TreeWriter {
 public:
  /// The store holds the levels one after another, and this says where the next one stops. Splats after the last level
  /// stay outside the tree: an environment, or with no levels at all, the whole of a SOG that is not streamed.
  void endLevel(uint32_t end) { level_ends_.push_back(end); }
  /// There will be `2^depth` leaves.
  Status open(const SplatStore& store, int depth);

  /// Every level's splats, where the store has that level, but leaf by leaf. Within a leaf they are in no order.
  std::span<const uint32_t> ids() const { return ids_.span(); }
  size_t count(size_t leaf, size_t level) const { return counts_[leaf * level_ends_.size() + level]; }
  /// Encloses the box of ±1σ around each splat of the leaf, at every level.
  const Bounds& bounds(size_t leaf) const { return bounds_[leaf]; }
  /// The same for `count` splats of `ids()`, from `first` on. The next call overwrites it.
  const Bounds& measure(const SplatStore& store, size_t first, size_t count);

 private:
  std::vector<uint32_t> level_ends_;
  Buffer<uint32_t> ids_;
  Buffer<uint32_t> counts_;
  Buffer<Bounds> bounds_;
  Bounds measured_;
};

}  // namespace splatpack::sog
