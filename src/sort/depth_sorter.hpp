#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "sort/centres.hpp"

namespace splatpack {

/// Consecutive splats of one source that lie in consecutive slots of the work buffer.
struct SortRun {
  uint32_t source;
  uint32_t offset;
  uint32_t count;
  /// What the order holds for the first splat; the others count up from it.
  uint32_t entry;
  uint32_t transform;
};

/// From a source's space to the camera's, which looks down -Z: three rows of four.
using ViewTransform = std::array<float, 12>;

/// Orders the splats of any number of placements from back to front: a stable radix sort, in one pass or two.
///
/// Keys follow the logarithm of depth and are fitted to the range in use. Precision is thus relative to distance, and
/// a far outlier costs the near splats a few bits rather than all of them. Depths that differ by one part in 2¹⁶ are
/// told apart in any scene that spans fewer than 64 octaves; from 2²⁰ splats on, one part in 2¹⁵.
class DepthSorter {
 public:
  /// Sorts by view depth or, if `radial`, by distance from the camera.
  Status sort(std::span<const Centres> sources, std::span<const SortRun> runs,
              std::span<const ViewTransform> transforms, bool radial);

  /// The entries of the last sort, farthest first.
  std::span<const uint32_t> order() const { return order_.span().first(count_); }

 private:
  /// Takes a key to the `bits` bits that are sorted on.
  struct Fit {
    uint32_t least;
    int shift;
    int bits;

    uint32_t operator()(uint32_t key) const { return (key - least) >> shift; }
  };

  struct Item {
    uint32_t entry;
    uint32_t digit;
  };

  Status sortInOnePass(std::span<const SortRun> runs, size_t buckets, Fit fit);
  Status sortInTwoPasses(std::span<const SortRun> runs, size_t count, Fit fit);

  Buffer<uint32_t> keys_;
  Buffer<uint32_t> order_;
  Buffer<uint32_t> tallies_;
  Buffer<Item> items_;
  size_t count_ = 0;
};

}  // namespace splatpack
