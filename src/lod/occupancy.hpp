#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "lod/screen_metrics.hpp"
#include "splat/block.hpp"

// Where the leaves of a scene stop light, as far as the files that have arrived can tell.
namespace splatpack::lod {

/// A small voxel grid round the splats of one leaf. Strays lie outside it.
struct Grid {
  /// A cell of this code lets 1/e of the light through from one face to the other.
  static constexpr float kUnitDepth = 32;

  uint32_t leaf = 0;
  /// The splats of the level that it was made from.
  uint32_t splats = 0;
  Float3 corner{};
  float cell_size = 0;
  std::array<int, 3> size{};
  /// The root of the area of the leaf's surfaces.
  float surface_side = 0;
  /// Optical depths, with X changing fastest.
  Buffer<uint8_t> cells;

  float halfSide(size_t axis) const { return 0.5F * cell_size * static_cast<float>(size[axis]); }
};

/// The grids of a scene's leaves. A leaf has none until some level of it has arrived.
class Occupancy {
 public:
  Status allocate(uint32_t leaves);
  /// Until a leaf has a grid, the index's box stands for it.
  void setBound(uint32_t leaf, std::span<const float> bound) {
    if (grid_of_[leaf] == 0) boxes_[leaf / 4].set(leaf % 4, bound);
  }
  /// Drops a leaf's grid, because it is to stand for other splats.
  void forget(uint32_t leaf);

  /// Whether a level of `splats` would give a leaf a better grid. If so, `add` must get them all, and `finish` follow.
  bool begin(uint32_t leaf, uint32_t splats);
  void add(const Block& block);
  void finish();

  std::span<const Grid> grids() const { return grids_; }
  /// Round the grids, each with twice its `surface_side` for a diagonal.
  std::span<const Boxes> boxes() const { return boxes_.span(); }
  /// Counts the changes to the grids.
  uint32_t revision() const { return revision_; }

 private:
  /// A splat as a flat ellipse: its two longest axes, each of one standard deviation, and the area that it hides.
  struct Disc {
    Float3 centre;
    std::array<Float3, 2> axes;
    std::array<float, 2> radii;
    float area;
  };

  bool fit(Grid& grid) const;
  void deposit(const Grid& grid, const Disc& disc);

  std::vector<Grid> grids_;
  /// For each leaf, one more than the index of its grid, or zero.
  Buffer<uint32_t> grid_of_;
  Buffer<Boxes> boxes_;
  uint32_t revision_ = 0;

  // The leaf that is being added. One splat in every `stride_` becomes a disc.
  uint32_t leaf_ = 0;
  uint32_t splats_ = 0;
  uint32_t stride_ = 1;
  uint32_t seen_ = 0;
  Buffer<Disc> discs_;
  size_t disc_count_ = 0;
  Buffer<float> depths_;
};

}  // namespace splatpack::lod
