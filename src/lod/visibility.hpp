#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lod/occupancy.hpp"

namespace splatpack::lod {

/// How much of each leaf the cameras really see. Rays go through the leaves' grids: a fan of them across each camera's
/// picture, and a sparser one in every direction, for what a turn would show.
class Visibility {
 public:
  Status allocate(uint32_t leaves);

  /// Takes what `computeWeights` gave for `occupancy.boxes()`, and corrects the weights of the leaves that rays can
  /// judge. Rays are cast again only when a grid has changed or a camera has really moved, so a shaking one changes
  /// nothing.
  void correct(const Occupancy& occupancy, std::span<const Eye> eyes, std::span<float> weights);

 private:
  /// Where a ray passes through a leaf, and the share of its light that is stopped there.
  struct Hit {
    uint32_t grid;
    float depth;
    float alpha;
  };

  struct Ray {
    /// The nearest, in order.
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

  /// For each grid, the weight of what is seen of it, or a negative number if it is too small on screen to tell.
  Buffer<float> seen_;
  /// The grids that the current eye's rays are cast at, nearest first: a distance's bits, and then an index.
  Buffer<uint64_t> order_;
  size_t order_count_ = 0;
  Buffer<Ray> rays_;

  // What the last rays were cast for, and the sums that give the typical depth of their hits.
  std::vector<Eye> eyes_;
  uint32_t revision_ = 0;
  float stopped_ = 0;
  float nearness_ = 0;
};

}  // namespace splatpack::lod
