#pragma once

#include <span>
#include <vector>

#include "spatial/subject.hpp"

namespace splatpack {

/// Takes a uniform sample from a stream of points of unknown length. The points must have distinct ids.
class PointSampler {
 public:
  /// If there are more than `2 * min_size` points, it keeps between `min_size` and twice that.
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
  /// The split at which a node's second child starts. Points that lie exactly on it are divided by a hash of their id.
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
