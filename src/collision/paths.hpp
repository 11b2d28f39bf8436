#pragma once

#include <vector>

#include "collision/walker.hpp"

namespace splatpack::collision {

struct Path {
  /// Positions of the feet, from the start on. They are close enough together to be joined by straight lines.
  std::vector<Vector> points;
  /// If false, the path ends at the nearest place to the goal that was found.
  bool arrives = false;
};

/// Finds a short walking path that goes around walls, takes stairs, and keeps away from walls where it can. Paths
/// longer than `max_length` are not tried, which bounds the time spent on an unreachable goal.
Path findPath(const Walker& walker, const Vector& from, const Vector& to, double max_length);

/// Finds the standing position whose eye point is nearest to `eye`. It prefers a floor to a small isolated surface,
/// such as a table top.
std::optional<Vector> findStandingPlace(const Walker& walker, const Vector& eye);

}  // namespace splatpack::collision
