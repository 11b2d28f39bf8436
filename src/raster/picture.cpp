#include "raster/picture.hpp"

#include <algorithm>

#include "core/simd_math.hpp"

namespace splatpack::raster {
namespace {

Int4 overBackground(const Tile::Quad& quad, const std::array<float, 4>& background) {
  const Float4 behind = quad.transmittance * background[3];
  const Float4 alpha = 1.0F - quad.transmittance + behind;
  const Vector3 color = (quad.color + Vector3::broadcast(background) * behind) * (1.0F / max(alpha, 1e-6F));
  return toCode(color.x, 8) | (toCode(color.y, 8) << 8) | (toCode(color.z, 8) << 16) | (toCode(alpha, 8) << 24);
}

}  // namespace

Status PictureRenderer::begin(const SplatTable& splats, const View& view, const std::array<float, 4>& background) {
  picture_.width = view.width;
  picture_.height = view.height;
  background_ = background;
  next_tile_ = 0;
  top_ = 0;
  SPLATPACK_TRY(picture_.pixels.allocate(uint64_t{view.width} * view.height));
  return rasteriser_.begin(splats, view);
}

void PictureRenderer::copyTile(uint32_t left) {
  const uint32_t width = std::min(kTileSide, picture_.width - left);
  const uint32_t height = std::min(kTileSide, picture_.height - top_);
  for (uint32_t y = 0; y < height; y += 2) {
    std::array<std::array<uint32_t, kTileSide>, 2> rows;
    for (uint32_t x = 0; x < kTileSide; x += 4) {
      const size_t quad = y / 2 * kTileQuadsAcross + x / 2;
      const Int4 first = overBackground(tile_->quad(quad), background_);
      const Int4 second = overBackground(tile_->quad(quad + 1), background_);
      shuffle<0, 1, 4, 5>(first, second).store(&rows[0][x]);
      shuffle<2, 3, 6, 7>(first, second).store(&rows[1][x]);
    }
    for (uint32_t row = y; row < std::min(y + 2, height); ++row) {
      std::copy_n(rows[row - y].begin(), width, &picture_.pixels[size_t{top_ + row} * picture_.width + left]);
    }
  }
}

bool PictureRenderer::renderRow() {
  for (uint32_t left = 0; left < picture_.width; left += kTileSide) {
    rasteriser_.draw(next_tile_++, *tile_);
    copyTile(left);
  }
  top_ += kTileSide;
  return top_ < picture_.height;
}

}  // namespace splatpack::raster
