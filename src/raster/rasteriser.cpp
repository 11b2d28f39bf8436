#include "raster/rasteriser.hpp"

#include <algorithm>

namespace splatpack::raster {
namespace {

/// These set the capacity of the tiles' lists. If large splats need more entries, the tiles are listed in several
/// passes.
constexpr uint64_t kEntriesForSplat = 3;
constexpr uint64_t kSpareEntries = 1 << 18;

template <typename T>
Status reserve(Buffer<T>& buffer, uint64_t count) {
  return buffer.size() >= count ? Status{} : buffer.allocate(count);
}

}  // namespace

Rasteriser::TileBox Rasteriser::tilesOf(const Footprint& footprint) const {
  const Float4 box = Float4::load(&footprint);
  const Float4 corners = shuffle<0, 1, 0, 1>(box, box) + shuffle<2, 3, 2, 3>(box, box) * Float4(-1, -1, 1, 1);
  const Float4 last = toFloat(Int4(columns_ - 1, rows_ - 1, columns_ - 1, rows_ - 1));
  TileBox tiles;
  roundToInt(clamp(floor((corners + 0.5F) * (1.0F / kTileSide)), 0.0F, last)).store(&tiles);
  return tiles;
}

Status Rasteriser::begin(const SplatTable& splats, const View& view, std::span<const uint8_t> shown) {
  columns_ = (view.width + kTileSide - 1) / kTileSide;
  rows_ = (view.height + kTileSide - 1) / kTileSide;
  min_transmittance_ = view.min_transmittance;
  listed_ = 0;
  const size_t slots = 4 * splats.groups();
  SPLATPACK_TRY(reserve(footprints_, slots));
  SPLATPACK_TRY(reserve(keys_, uint64_t{2} * slots));
  SPLATPACK_TRY(reserve(lists_, kEntriesForSplat * slots + kSpareEntries));
  SPLATPACK_TRY(counts_.allocate(tileCount()));
  SPLATPACK_TRY(reserve(list_ends_, tileCount()));

  const std::span<Keyed> seen = project(splats, view, shown, footprints_.span(), keys_.span().first(slots));
  for (const Keyed splat : seen) {
    const TileBox box = tilesOf(footprints_[splat.index]);
    for (uint32_t row = box.first_row; row <= box.last_row; ++row) {
      for (uint32_t column = box.first_column; column <= box.last_column; ++column) ++counts_[row * columns_ + column];
    }
  }
  order_ = sortByKey(seen, keys_.span().subspan(slots));
  return {};
}

void Rasteriser::listTilesFrom(size_t first) {
  size_t used = 0;
  for (listed_ = first; listed_ < tileCount() && counts_[listed_] <= lists_.size() - used; ++listed_) {
    list_ends_[listed_] = static_cast<uint32_t>(used);
    used += counts_[listed_];
  }

  const size_t end = listed_;
  const size_t first_row = first / columns_;
  const size_t last_row = (end - 1) / columns_;
  constexpr size_t kBatchSplats = 128;
  for (size_t done = 0; done < order_.size(); done += kBatchSplats) {
    // Fetch a batch of footprints together, so that their cache misses overlap.
    const auto batch = order_.subspan(done, std::min(kBatchSplats, order_.size() - done));
    std::array<TileBox, kBatchSplats> boxes;
    for (size_t i = 0; i < batch.size(); ++i) boxes[i] = tilesOf(footprints_[batch[i].index]);

    for (size_t i = 0; i < batch.size(); ++i) {
      const TileBox box = boxes[i];
      const size_t end_row = std::min<size_t>(box.last_row, last_row) + 1;
      for (size_t row = std::max<size_t>(box.first_row, first_row); row < end_row; ++row) {
        const size_t end_tile = std::min(row * columns_ + box.last_column + 1, end);
        for (size_t tile = std::max(row * columns_ + box.first_column, first); tile < end_tile; ++tile) {
          lists_[list_ends_[tile]++] = batch[i].index;
        }
      }
    }
  }
}

void Rasteriser::draw(size_t index, Tile& tile, Tile::ExtraOutputs outputs) {
  if (index >= listed_) listTilesFrom(index);
  const auto list = lists_.span().subspan(list_ends_[index] - counts_[index], counts_[index]);
  tile.draw(index % columns_ * kTileSide, index / columns_ * kTileSide, footprints(), list, min_transmittance_,
            outputs);
}

}  // namespace splatpack::raster
