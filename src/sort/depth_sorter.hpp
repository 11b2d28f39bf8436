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
  uint32_t slot;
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

  /// The slots of the last sort, farthest first.
  std::span<const uint32_t> order() const { return order_; }

 private:
  /// Maps a key to the `bits` bits that are sorted on.
  struct Fit {
    uint32_t min_key;
    int shift;
    int bits;

    uint32_t operator()(uint32_t key) const { return (key - min_key) >> shift; }
  };

  // Both sorts use the keys and a `spare` array of the same length. They need no other memory for each splat.
  Status sortInOnePass(std::span<const SortRun> runs, std::span<uint32_t> keys, uint32_t* spare, size_t buckets,
                       Fit fit);
  Status sortInTwoPasses(std::span<const SortRun> runs, std::span<uint32_t> keys, uint32_t* spare, Fit fit);

  Buffer<uint32_t> scratch_;
  Buffer<uint32_t> tallies_;
  std::span<const uint32_t> order_;
};

}  // namespace splatpack
