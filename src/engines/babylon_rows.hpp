#pragma once

#include "splat/planes.hpp"

namespace splatpack {

/// Turns Gaussians, a batch at a time, into what Babylon's `GaussianSplattingMesh.updateDataAsync` takes.
class BabylonRows {
 public:
  /// Position and scale as floats; then r, g, b, α and the quaternion's w, x, y, z as bytes.
  static constexpr size_t kRowBytes = 32;
  /// A splat's SH values are spread over several textures. Each value takes one byte, and a texel holds this many.
  static constexpr size_t kTexelBytes = 16;

  /// Babylon draws colours as sRGB, so linear ones are converted.
  Status open(int sh_degree, bool is_linear);

  /// Where the caller puts a batch, as planes of `Layout::kFloats`.
  PlaneWindow& window() { return window_; }
  /// Converts the window's first `count` splats. It may overwrite them in the window.
  void convert(size_t count);

  const uint8_t* rows() const { return rows_.data(); }
  size_t textureCount() const { return (sh_values_ + kTexelBytes - 1) / kTexelBytes; }
  const uint8_t* texels(size_t texture) const { return &texels_[texture * kTextureBytes]; }

 private:
  static constexpr size_t kTextureBytes = PlaneWindow::kCapacity * kTexelBytes;

  void encodeColors(size_t count);
  void writeRows(size_t count);
  void writeTexels(size_t count);

  PlaneWindow window_;
  Buffer<uint8_t> rows_;
  Buffer<uint8_t> texels_;
  size_t sh_values_ = 0;
  bool is_linear_ = false;
};

}  // namespace splatpack
