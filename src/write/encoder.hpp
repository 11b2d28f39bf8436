#pragma once

#include "edit/batch.hpp"
#include "splat/sanitize.hpp"
#include "write/store.hpp"

namespace splatpack {

/// Takes finished batches toward a file: into a window of bytes, or into a store of the whole scene.
/// It keeps what has been learnt of the scene, and what has been lost of it, so far.
class Encoder {
 public:
  /// Rows in the window of bytes, with those that a writer may spill into.
  static constexpr size_t kWindowSplats = PlaneWindow::kCapacity + 16;

  /// `batch` is open, and must outlast the encoder.
  Status open(Batch& batch);

  uint8_t* bytes() { return bytes_.data(); }

  /// Only looks at the batch, for a header that depends on the content.
  void measureBounds();

  /// Has `write(block, clamps, out)`, which returns a size, fill the window block by block. Returns the sum.
  template <typename Write>
  size_t encode(const Write& write) {
    size_t size = 0;
    for (const EditBlock& block : batch_->blocks()) {
      size += write(block, clamps_, bytes() + size);
    }
    return size;
  }

  /// Starts the store that `hold` adds the batch to.
  void holdAs(const SplatStore::FormatLimits& limits) { store_ = {batch_->shDegree(), limits}; }
  Status hold();
  const SplatStore& store() const { return store_; }

  /// Of the centres that were surveyed, with invalid splats at the origin.
  const Bounds& bounds() const { return bounds_; }
  /// Of the batches that were encoded or held.
  Clamps& clamps() { return clamps_; }
  /// For a writer that rounds centres to fill.
  Drift& drift() { return drift_; }

 private:
  Batch* batch_ = nullptr;
  Buffer<uint8_t> bytes_;
  SplatStore store_{0, {}};
  Bounds bounds_;
  Clamps clamps_;
  Drift drift_;
};

}  // namespace splatpack
