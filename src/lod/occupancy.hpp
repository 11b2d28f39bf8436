#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "lod/screen_metrics.hpp"
#include "splat/block.hpp"

// Estimates where the leaves of a scene are opaque, from the files that have arrived so far.
namespace splatpack::lod {

/// A small voxel grid around the splats of one leaf. Outliers lie outside it.
struct Grid {
  /// A cell with this value has an optical depth of 1: it transmits 1/e of the light from one face to the opposite one.
  static constexpr float kUnitDepth = 32;

  uint32_t leaf = 0;
  /// The splat count of the level that the grid was made from.
  uint32_t splats = 0;
  Float3 corner{};
  float cell_size = 0;
  std::array<int, 3> size{};
  /// The square root of the area of the leaf's surfaces.
  float surface_side = 0;
  /// Optical depths, with X changing fastest.
  Buffer<uint8_t> cells;

  float halfSide(size_t axis) const { return 0.5F * cell_size * static_cast<float>(size[axis]); }
};

/// The grids of a scene's leaves. A leaf has none until some level of it has arrived.
class Occupancy {
 public:
  Status allocate(uint32_t leaves);
  /// Sets the box from the index, which is used until the leaf has a grid.
  void setBound(uint32_t leaf, std::span<const float> bound) {
    if (grid_of_[leaf] == 0) boxes_[leaf / 4].set(leaf % 4, bound);
  }
  /// Drops a leaf's grid. Call it when the leaf is replaced by one with other splats.
  void forget(uint32_t leaf);

  /// Returns whether a level with `splats` splats would improve the leaf's grid. If it would, pass all those splats to
  /// `add`, and then call `finish`.
  bool begin(uint32_t leaf, uint32_t splats);
  void add(const Block& block);
  void finish();

  std::span<const Grid> grids() const { return grids_; }
  /// The grids' bounding boxes. Each box's `diagonal` is set to twice its grid's `surface_side`.
  std::span<const Boxes> boxes() const { return boxes_.span(); }
  /// Counts the changes to the grids.
  uint32_t revision() const { return revision_; }

 private:
  /// A splat, approximated as a flat ellipse. It has the splat's two longest axes, their standard deviations, and the
  /// area that it occludes.
  struct Disc {
    Float3 centre;
    std::array<Float3, 2> axes;
    std::array<float, 2> radii;
    float area;
  };

  bool fit(Grid& grid) const;
  void deposit(const Grid& grid, const Disc& disc);

  std::vector<Grid> grids_;
  /// For each leaf, the index of its grid plus one, or zero if it has none.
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
