#pragma once

#include <span>

#include "edit/edit_block.hpp"
#include "splat/drift.hpp"
#include "splat/packed_block.hpp"

namespace splatpack {

/// Holds up to `kCapacity` splats as blocks while they pass from a reader, through the edits, to a writer.
class Batch {
 public:
  static constexpr size_t kCapacity = PlaneWindow::kCapacity;

  /// Every block gets this SH degree, and this many extra columns.
  Status open(int sh_degree, size_t extra_count);
  int shDegree() const { return sh_degree_; }
  size_t extraCount() const { return blocks_[0].extra_count; }

  std::span<EditBlock> blocks() { return {blocks_.data(), block_count_}; }
  size_t count() const;
  /// The index of the input that these splats came from, when several inputs are merged.
  size_t input = 0;

  /// Exchanges splats with another batch, which must have been opened with the same arguments.
  void swapSplats(Batch& other);
  void clear() { block_count_ = 0; }
  /// Appends a block for the caller to fill. Its extra columns are zero, and it counts as sanitized.
  EditBlock& addBlock(int sh_degree);

  /// Replaces the splats with the packed blocks of a sink, whose SH degree is at most the batch's. The SH rows may
  /// still point into `packed` afterwards.
  void unpack(MutableBytes packed, int sh_degree);
  /// Replaces the splats with the first `count` splats of float planes. The planes have SH of `sh_degree`, of which
  /// `kept_degree` is kept.
  void takePlanes(PlaneWindow& planes, size_t count, int sh_degree, int kept_degree);
  /// Fills float planes of the batch's degree.
  void givePlanes(PlaneWindow& planes);

  /// Call this after the last edit. It fills the unused lanes of each block with a splat that every file type can
  /// store, and adds to `rounding` the error of rounding exact positions to f32.
  void finish(Drift& rounding);
  /// Makes invalid splats invisible, and returns how many there were.
  size_t sanitize();
  float peakOpacity() const;
  /// Clamps opacities to `limit`, and enlarges the clamped splats so that they cover the same area. Returns how many
  /// were clamped.
  size_t limitOpacity(float limit);

 private:
  int sh_degree_ = 0;
  std::array<EditBlock, kWindowBlocks> blocks_;
  size_t block_count_ = 0;
};

}  // namespace splatpack
