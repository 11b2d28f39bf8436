#pragma once

#include <optional>

#include "splat/planes.hpp"
#include "splat/sanitize.hpp"
#include "splat/similarity.hpp"

namespace splatpack {

/// Takes blocks from any reader, and encodes them into a window of planes for the caller to collect.
///
/// While `hasSpace()` is true, a reader fills `block()` up to the block's `sh_degree`, sets its count and calls
/// `commit()`.
class SplatSink {
 public:
  Status open(Layout layout, int sh_degree, const Vec3& origin, ShPlanes sh_planes = {});

  /// Opens a sink that encodes nothing, and leaves sanitized blocks one after another as `packBlock` has them.
  Status openForBlocks(int sh_degree);

  /// Applies a transform to every splat that is committed from now on.
  Status setTransform(const Similarity& transform);

  Block& block() { return block_; }
  bool hasSpace() const { return waiting_ + kBlockSplats <= PlaneWindow::kCapacity; }
  void commit();

  /// Returns how many splats are at the start of the window, and empties it. The next commit overwrites them.
  size_t collect() { return std::exchange(waiting_, 0); }
  PlaneWindow& window() { return window_; }

  /// The size in bytes of the blocks that lie at `blocks()`, a window's worth at most. The next commit overwrites them.
  size_t collectBlocks() {
    waiting_ = 0;
    return std::exchange(block_bytes_, 0);
  }
  uint8_t* blocks() { return blocks_.data(); }

  /// The bounds of the centres of all valid splats so far.
  const Bounds& bounds() const { return bounds_; }
  size_t invalidCount() const { return invalid_count_; }
  /// How many splats are so far from the origin that the tight layout can move them by more than their size.
  size_t coarseCount() const { return coarse_count_; }

 private:
  Block block_;
  PlaneWindow window_;
  Buffer<uint8_t> blocks_;
  size_t block_bytes_ = 0;
  Layout layout_ = Layout::kCompact;
  ShPlanes sh_planes_;
  Vec3 origin_{};
  std::optional<Similarity> transform_;
  size_t waiting_ = 0;
  Bounds bounds_;
  size_t invalid_count_ = 0;
  size_t coarse_count_ = 0;
};

/// Commits the first `count` splats of a window to a sink, which must have space for a whole window.
void readPlanes(PlaneWindow& window, Layout layout, int sh_degree, const Vec3& origin, size_t count, SplatSink& sink);

}  // namespace splatpack
