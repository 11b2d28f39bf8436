#pragma once

#include "write/vectors.hpp"

namespace splatpack {

/// Which cluster is split next: the one with the most squared error, or with the most points.
enum class SplitOrder { kByError, kBySize };

struct BisectGoal {
  size_t max_clusters = 1;
  SplitOrder order = SplitOrder::kByError;
  /// With `kByError`, splitting also ends when the weighted sum of squared errors has fallen to this.
  double max_error = 0;
};

/// Clusters points, of which there is at least one, by splitting a cluster in two until the goal is met or none holds
/// two different points. Fills a label for each point, and the clusters' means. Near labels mean near clusters. Returns
/// whether the points of each cluster are all equal.
Result<bool> bisect(const Vectors& points, Weights weights, const BisectGoal& goal, Buffer<uint32_t>& labels,
                    Vectors& centres);

}  // namespace splatpack
