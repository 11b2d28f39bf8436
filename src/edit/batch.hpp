#pragma once

#include <span>

#include "edit/edit_block.hpp"
#include "splat/drift.hpp"
#include "splat/packed_block.hpp"

namespace splatpack {

/// Up to `kCapacity` splats of a scene as blocks, on their way from a reader through edits to a writer.
class Batch {
 public:
  static constexpr size_t kCapacity = PlaneWindow::kCapacity;

  /// Every block gets this SH degree, and this many extra columns.
  Status open(int sh_degree, size_t extra_count);
  int shDegree() const { return sh_degree_; }
  size_t extraCount() const { return blocks_[0].extra_count; }

  std::span<EditBlock> blocks() { return {blocks_.data(), block_count_}; }
  size_t count() const;
  /// Which of the inputs of a merge its splats came from.
  size_t input = 0;

  void clear() { block_count_ = 0; }
  /// Appends a block for the caller to fill. Its extra columns are zero, and it counts as sanitized.
  EditBlock& addBlock(int sh_degree);

  /// Replaces the splats with a sink's blocks, whose degree is at most the batch's. Their SH stays in `packed`.
  void unpack(MutableBytes packed, int sh_degree);
  /// Replaces them with the first `count` of float planes of any degree, of which `kept_degree` is taken.
  void takePlanes(PlaneWindow& planes, size_t count, int sh_degree, int kept_degree);
  /// Fills float planes of the batch's degree.
  void givePlanes(PlaneWindow& planes);

  /// Follows the last edit. Lanes past a block's count get a splat that every file type can store, and `rounding` is
  /// told what rounding exact positions to f32 has done.
  void finish(Drift& rounding);
  /// Makes invalid splats invisible, and says how many there were.
  size_t sanitize();

 private:
  int sh_degree_ = 0;
  std::array<EditBlock, kWindowBlocks> blocks_;
  size_t block_count_ = 0;
};

}  // namespace splatpack
