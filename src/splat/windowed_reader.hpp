#pragma once

#include <memory>
#include <vector>

#include "core/bytes.hpp"
#include "splat/sink.hpp"

namespace splatpack {

/// An edit that is applied to blocks between a reader and a sink. It must tolerate NaNs, and rotations of any length.
class BlockEdit {
 public:
  virtual ~BlockEdit() = default;
  virtual void apply(Block& block) const = 0;
};

/// A reader of arrays that have a fixed number of bytes for each splat. The caller holds the arrays, and copies a batch
/// of each into its window here, so memory does not grow with the file.
class WindowedReader {
 public:
  virtual ~WindowedReader() = default;

  size_t windowCount() const { return windows_.size(); }
  /// Returns the bytes for each splat in one window.
  size_t stride(size_t index) const { return windows_[index].stride; }
  /// Returns one window, which holds `PlaneWindow::kCapacity` splats.
  MutableBytes window(size_t index) { return windows_[index].bytes.span(); }

  /// Edits every splat that is read from now on. Null for none.
  void setEdit(std::unique_ptr<BlockEdit> edit) { edit_ = std::move(edit); }

  /// Commits the windows' first `count` splats to a sink that was just collected. SH that they lack is zero.
  void read(size_t count, SplatSink& sink) const;

 protected:
  /// Replaces the windows with one for each stride.
  Status setWindows(std::span<const size_t> strides);
  const uint8_t* at(size_t index, size_t splat) const { return windows_[index].bytes.data() + splat * stride(index); }

  /// Fills `block.count` splats, starting with the windows' splat `first`.
  virtual void decode(size_t first, Block& block) const = 0;

  /// The block's own SH rows, zeroed if they are longer than those of `degree`.
  static float* paddedShRows(Block& block, int degree);

 private:
  struct Window {
    size_t stride = 0;
    Buffer<uint8_t> bytes;
  };

  std::vector<Window> windows_;
  std::unique_ptr<BlockEdit> edit_;
};

}  // namespace splatpack
