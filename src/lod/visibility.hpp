#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lod/occupancy.hpp"

namespace splatpack::lod {

/// Estimates how much of each leaf is not occluded, by casting rays through the leaves' grids. Each camera casts one
/// bundle of rays across its picture. It casts a sparser one in every direction, for what it would see after rotating.
class Visibility {
 public:
  Status allocate(uint32_t leaves);

  /// Corrects the weights that `computeWeights` gave for `occupancy.boxes()`, for the leaves that are large enough for
  /// rays to measure. Rays are cast again only when a grid changes or a camera moves noticeably, so camera shake
  /// changes nothing.
  void correct(const Occupancy& occupancy, std::span<const Eye> eyes, std::span<float> weights);

 private:
  /// The depth at which a ray passes through a leaf, and the fraction of its light that the leaf absorbs.
  struct Hit {
    uint32_t grid;
    float depth;
    float alpha;
  };

  struct Ray {
    /// The nearest hits, in order of depth.
    std::array<Hit, 8> hits;
    uint32_t count;
    /// Nothing behind this depth can be seen.
    float end;

    void add(const Hit& hit);
  };

  bool isCurrent(const Occupancy& occupancy, std::span<const Eye> eyes) const;
  void trace(std::span<const Grid> grids, std::span<const Eye> eyes);
  void listGrids(std::span<const Grid> grids, const Eye& eye, float spacing);
  void cast(std::span<const Grid> grids, const Eye& eye, const RayBundle& bundle, std::array<int, 2> size,
            float pixels);

  /// For each grid, the weight of its visible part. It is negative if the grid is too small on screen to measure.
  Buffer<float> seen_;
  /// The grids that the current eye's rays are tested against, nearest first. Each entry has a distance's bits in its
  /// high half, and an index in its low half.
  Buffer<uint64_t> order_;
  size_t order_count_ = 0;
  Buffer<Ray> rays_;

  // The eyes and the grids' revision when rays were last cast, and the sums that give the typical depth of the hits.
  std::vector<Eye> eyes_;
  uint32_t revision_ = 0;
  float stopped_ = 0;
  float nearness_ = 0;
};

}  // namespace splatpack::lod
