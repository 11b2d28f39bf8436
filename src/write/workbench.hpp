#pragma once

#include "edit/editor.hpp"
#include "write/store.hpp"

namespace splatpack {

/// One scene on its way to a file: the editor's windows, a window for the bytes that a batch becomes, and what has been
/// learnt of the scene so far. A method that takes a `count` works on that many splats of the editor's output.
class Workbench {
 public:
  /// Rows in the window of bytes, with those that a writer may spill into.
  static constexpr size_t kRoomSplats = PlaneWindow::kCapacity + 16;

  Status open(int sh_degree);

  Editor& editor() { return editor_; }
  uint8_t* bytes() { return bytes_.data(); }

  /// Only looks at a batch, for a header that depends on the content.
  void survey(size_t count);

  /// Has `write(block, clamps, out)`, which returns a size, fill the window block by block. Returns the sum.
  template <typename Write>
  size_t encode(size_t count, const Write& write) {
    size_t size = 0;
    invalid_ += editor_.readBlocks(count, [&](const Block& block) {
      growBounds(block, nullptr, bounds_);
      size += write(block, clamps_, bytes() + size);
    });
    return size;
  }

  /// Starts the store that `hold` adds to.
  void holdAs(const SplatStore::Form& form) { store_ = {editor_.shDegree(), form}; }
  Status hold(size_t count);
  const SplatStore& store() const { return store_; }

  /// Of the centres that were surveyed or encoded, with invalid splats at the origin.
  const Bounds& bounds() const { return bounds_; }
  /// Of the batches that were surveyed.
  float peakOpacity() const { return peak_opacity_; }
  /// Of the batches that were encoded or held.
  Clamps& clamps() { return clamps_; }
  size_t invalidCount() const { return invalid_; }

 private:
  Editor editor_;
  Buffer<uint8_t> bytes_;
  SplatStore store_{0, {}};
  Bounds bounds_;
  float peak_opacity_ = 0;
  Clamps clamps_;
  size_t invalid_ = 0;
};

}  // namespace splatpack
