#pragma once

#include "raster/tile.hpp"

namespace splatpack::raster {

/// Draws a scene one tile at a time, so that nothing holds a picture of floats.
class Rasteriser {
 public:
  /// Projects and sorts the splats. `shown` has the same meaning as in `project`.
  Status begin(const SplatTable& splats, const View& view, std::span<const uint8_t> shown = {});

  /// Tiles are numbered row by row, and drawn in that order.
  size_t tileCount() const { return size_t{columns_} * rows_; }
  bool isEmpty(size_t index) const { return counts_[index] == 0; }
  void draw(size_t index, Tile& tile, Tile::ExtraOutputs outputs = {});

  /// The footprints, indexed by splat. Only those of visible splats are valid.
  std::span<const Footprint> footprints() const { return footprints_.span(); }

 private:
  /// The tiles that a footprint's bounding box touches. The last column and the last row are included.
  struct TileBox {
    uint32_t first_column, first_row, last_column, last_row;
  };

  TileBox tilesOf(const Footprint& footprint) const;
  void listTilesFrom(size_t first);

  uint32_t columns_ = 0;
  uint32_t rows_ = 0;
  float min_transmittance_ = 0;
  Buffer<Footprint> footprints_;
  Buffer<Keyed> keys_;
  /// The visible splats, from front to back.
  std::span<const Keyed> order_;
  /// The number of splats in each tile.
  Buffer<uint32_t> counts_;
  /// The splat lists of as many tiles as fit, back to back, up to the tile `listed_`. `list_ends_` has the end of each
  /// list.
  Buffer<uint32_t> lists_;
  Buffer<uint32_t> list_ends_;
  size_t listed_ = 0;
};

}  // namespace splatpack::raster
