#pragma once

#include "spatial/point_tree.hpp"
#include "spatial/subject.hpp"

namespace splatpack::simplifier {

/// Finds splats, alone or in small clumps, that hang in the air.
///
/// Each splat has a reach: a few times the spacing of the subject's splats, more if it is large, and more far from the
/// subject, where a backdrop is sparse. Neighbours within each other's reach are one clump. A clump with many splats,
/// or a long one such as a wire, is solid; so is one that reaches something solid. The rest are floaters.
class FloaterFinder {
 public:
  /// `strength` divides every reach. It reorders the points, which must outlive it.
  Status begin(std::span<SizedPoint> points, float strength);
  /// Links the next splats to their neighbours. Gives how many are left.
  size_t step();
  /// After the last step: moves the floaters to the front of the points, and gives those.
  Result<std::span<const SizedPoint>> finish();

 private:
  static constexpr size_t kNeighbours = 8;

  struct Neighbour {
    float squared_distance;
    uint32_t index;
  };

  /// Nearest first. Where there are too few within `reach`, the point itself stands at that distance for the rest.
  std::array<Neighbour, kNeighbours> neighboursOf(uint32_t index, float reach) const;
  float measureSpacing() const;
  float reachOf(uint32_t index) const;
  uint32_t clumpOf(uint32_t index);
  Status markSolidClumps();
  bool markSupportedClumps();

  float strength_ = 1;
  std::span<SizedPoint> points_;
  PointTree tree_;
  Subject subject_;
  float spacing_ = 0;
  /// For each point, an earlier one of its clump. The first names itself, and the clump.
  Buffer<uint32_t> parents_;
  /// By clump.
  Buffer<uint8_t> solid_;
  size_t linked_ = 0;
};

}  // namespace splatpack::simplifier
