#pragma once

#include <span>

#include "core/buffer.hpp"
#include "spatial/points.hpp"

namespace splatpack {

/// An implicit k-d tree, stored as the order of the points: the middle point of each range splits that range.
class PointTree {
 public:
  /// Reorders the points, which must outlive the tree.
  Status build(std::span<SizedPoint> points);

  /// Calls `visit(index, squared_distance)` for the points whose squared distance from `centre` is under
  /// `squared_reach`, roughly nearest first. `visit` returns the new squared reach, which may be smaller. Zero ends the
  /// search.
  template <typename Visit>
  void search(const std::array<float, 3>& centre, float squared_reach, Visit visit) const {
    searchRange(0, points_.size(), centre, squared_reach, visit);
  }

 private:
  static constexpr size_t kLeafPoints = 16;

  void buildRange(size_t first, size_t end);

  template <typename Visit>
  void searchRange(size_t first, size_t end, const std::array<float, 3>& centre, float& reach, Visit& visit) const {
    const auto consider = [&](size_t index) {
      const float distance = squaredDistance(points_[index].at, centre);
      if (distance < reach) reach = visit(static_cast<uint32_t>(index), distance);
    };
    if (end - first <= kLeafPoints) {
      for (size_t index = first; index < end; ++index) consider(index);
      return;
    }
    const size_t middle = first + (end - first) / 2;
    const float beyond = centre[axes_[middle]] - points_[middle].at[axes_[middle]];
    const bool is_before = beyond < 0;
    searchRange(is_before ? first : middle + 1, is_before ? middle : end, centre, reach, visit);
    if (beyond * beyond >= reach) return;
    consider(middle);
    searchRange(is_before ? middle + 1 : first, is_before ? end : middle, centre, reach, visit);
  }

  std::span<SizedPoint> points_;
  /// At the middle of each range, the axis that it is divided along.
  Buffer<uint8_t> axes_;
};

}  // namespace splatpack
