#pragma once

#include <array>
#include <memory>

#include "raster/rasteriser.hpp"

namespace splatpack::raster {

/// Rows of RGBA bytes from the top down, whose colour is not premultiplied.
struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  Buffer<uint32_t> pixels;
};

/// Makes pictures, a few tiles at a time so that its caller can share the thread.
class PictureRenderer {
 public:
  /// The background's colour is not premultiplied either.
  Status begin(const SplatTable& splats, const View& view, const std::array<float, 4>& background);
  /// Draws the next row of tiles. Gives whether any is left.
  bool renderRow();

  const Picture& picture() const { return picture_; }

 private:
  void copyTile(uint32_t left);

  Rasteriser rasteriser_;
  std::unique_ptr<Tile> tile_ = std::make_unique<Tile>();
  Picture picture_;
  std::array<float, 4> background_{};
  size_t next_tile_ = 0;
  uint32_t top_ = 0;
};

}  // namespace splatpack::raster
