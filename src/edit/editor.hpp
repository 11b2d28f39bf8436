#pragma once

#include <vector>

#include "edit/stages.hpp"
#include "splat/drift.hpp"
#include "splat/packed_block.hpp"

namespace splatpack {

/// Stages, in the order that blocks pass them.
using Edits = std::vector<stages::Stage>;

/// Holds one batch of a scene as blocks, between a reader and a writer.
///
/// A batch comes from `unpack` or `takeArrays`, passes any number of `apply`, and after `finish` is in `blocks()`.
class Editor {
 public:
  /// Every block gets this SH degree, and this many further columns.
  Status open(int sh_degree, size_t further_count);
  int shDegree() const { return sh_degree_; }
  size_t furtherCount() const { return blocks_[0].further_count; }

  /// Has room for what a sink of blocks gives at once, or what `save` does.
  uint8_t* packed() { return packed_.data(); }
  /// Takes a sink's blocks, whose degree is at most the editor's, from `packed()`. Returns how many splats they have.
  size_t unpack(size_t bytes, int sh_degree);

  /// Makes `arrays()` a window for float planes of any degree, of which `kept_degree` is taken: the editor's at most.
  Status openArrays(int sh_degree, int kept_degree);
  PlaneWindow& arrays() { return arrays_; }
  void takeArrays(size_t count);

  void apply(Edits& edits);

  /// Returns how many splats are left. Lanes past a block's count get a splat that every file type can store.
  size_t finish(bool sanitizes);
  std::span<EditBlock> blocks() { return {blocks_.data(), block_count_}; }

  /// Leaves the finished batch in `saved()`, for `restore` to take from `packed()` later.
  Status save();
  Bytes saved() const { return saved_.span().first(saved_bytes_); }
  void restore(size_t bytes);

  /// Makes `result()` a window for float planes, which `giveArrays` fills with the finished batch.
  Status openResult() { return result_.allocate(Layout::kFloats, sh_degree_); }
  PlaneWindow& result() { return result_; }
  void giveArrays();

  /// Forgets the two findings below, which are of the batches that were finished.
  void startPass();
  size_t invalidCount() const { return invalid_count_; }
  /// What rounding exact positions to f32 has done.
  const Drift& rounding() const { return rounding_; }

 private:
  EditBlock& startBlock(int sh_degree);

  int sh_degree_ = 0;
  std::array<EditBlock, kWindowBlocks> blocks_;
  size_t block_count_ = 0;
  Buffer<uint8_t> packed_;
  Buffer<uint8_t> saved_;
  size_t saved_bytes_ = 0;
  PlaneWindow arrays_;
  int arrays_sh_degree_ = 0;
  int arrays_kept_degree_ = 0;
  PlaneWindow result_;
  size_t invalid_count_ = 0;
  Drift rounding_;
};

}  // namespace splatpack
