#pragma once

#include "raster/tile.hpp"

namespace splatpack::raster {

/// Draws a scene one tile at a time, so that nothing holds a picture of floats.
class Rasteriser {
 public:
  /// Projects and sorts. `shown` is as for `project`.
  Status begin(const SplatTable& splats, const View& view, std::span<const uint8_t> shown = {});

  /// Tiles are numbered row by row, and drawn in that order.
  size_t tileCount() const { return size_t{columns_} * rows_; }
  bool isEmpty(size_t index) const { return counts_[index] == 0; }
  void draw(size_t index, Tile& tile, Tile::ExtraOutputs outputs = {});

  /// By splat. Only those of splats that were drawn mean anything.
  std::span<const Footprint> footprints() const { return footprints_.span(); }

 private:
  /// The tiles that a footprint's box touches. The last are included.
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
  /// From front to back.
  std::span<const Keyed> order_;
  /// The splats in each tile.
  Buffer<uint32_t> counts_;
  /// The lists of as many tiles as fit, one after another, up to the tile `listed_`; and where each ends.
  Buffer<uint32_t> lists_;
  Buffer<uint32_t> list_ends_;
  size_t listed_ = 0;
};

}  // namespace splatpack::raster
