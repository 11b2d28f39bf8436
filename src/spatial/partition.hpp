#pragma once

#include <span>
#include <vector>

#include "spatial/subject.hpp"

namespace splatpack {

/// An even sample of points whose number is not known until the last has been seen. Their ids differ.
class PointSampler {
 public:
  /// Of more points than twice `min_size`, it keeps from `min_size` to twice that.
  explicit PointSampler(size_t min_size) : min_size_(min_size) {}

  void add(const SizedPoint& point);
  std::span<SizedPoint> points() { return points_; }

 private:
  size_t min_size_;
  uint32_t max_hash_ = UINT32_MAX;
  std::vector<SizedPoint> points_;
};

/// A complete k-d tree that is cut from a sample, so that a scene can be sorted into its leaves a part at a time.
class Partition {
 public:
  /// Reorders the sample. There are `2^depth` leaves.
  Partition(std::span<SizedPoint> sample, int depth);

  size_t leafCount() const { return nodes_.size(); }
  size_t leafOf(const Point& point) const;

 private:
  /// Where a node's second child starts: along an axis and, among points that are level there, by a hash of the id.
  struct Node {
    uint32_t axis = 0;
    float place = 0;
    float tie_break = 0;
  };

  void cut(size_t node, std::span<SizedPoint> points);

  /// The root is 1, and node n has the children 2n and 2n + 1.
  std::vector<Node> nodes_;
};

}  // namespace splatpack
