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

/// Renders a picture one row of tiles at a time, so that the caller can yield between rows.
class PictureRenderer {
 public:
  /// Starts a picture. The background's colour is not premultiplied.
  Status begin(const SplatTable& splats, const View& view, const std::array<float, 4>& background);
  /// Renders the next row of tiles. Returns whether any rows are left.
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
