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

/// A short way on foot that goes round walls, takes stairs, and keeps away from walls where there is room.
/// Ways longer than `max_length` are not tried, which bounds the time spent on a goal that cannot be reached.
Path findPath(const Walker& walker, const Vector& from, const Vector& to, double max_length);

/// The place to stand whose eyes are nearest to `eye`. A floor is preferred to a small island, such as a table's top.
std::optional<Vector> findStandingPlace(const Walker& walker, const Vector& eye);

}  // namespace splatpack::collision
