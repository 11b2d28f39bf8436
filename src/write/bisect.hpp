#pragma once

#include "write/vectors.hpp"

namespace splatpack {

/// Which cluster is split next: the one with the most squared error, or with the most points.
enum class SplitOrder { kByError, kBySize };

/// Clusters points, of which there is at least one, by splitting a cluster in two until there are `max_clusters` or
/// none holds two different points. Fills a label for each point, and the clusters' means. Near labels mean near
/// clusters.
Status bisect(const Vectors& points, size_t max_clusters, SplitOrder order, Buffer<uint32_t>& labels, Vectors& centres);

}  // namespace splatpack
