#include "collision/capsule.hpp"

#include "collision/rays.hpp"

namespace splatpack::collision {
namespace {

constexpr double kFar = 1e100;
constexpr int kBisections = 24;
/// This many pushes are enough for the three faces of a corner, and for the steps between their voxels.
constexpr int kMaxPushes = 8;
/// A buried capsule is tried at this many distances along each axis.
constexpr int kEscapeSteps = 16;
/// A move that needs more steps than this is cut short.
constexpr int kMaxSlideSteps = 4096;

/// The shortest vector from a box to the capsule's segment.
Vector gapFrom(const Box& box, const Capsule& capsule) {
  const Vector& start = capsule.start;
  const Vector& end = capsule.end;
  const auto gap_at = [&box](const Vector& point) { return point - box.nearestTo(point); };
  if (start.x == end.x && start.z == end.z)
    return gap_at({start.x, std::clamp(box.min.y, std::min(start.y, end.y), std::max(start.y, end.y)), start.z});
  // The distance is convex along the segment, so its slope changes sign once.
  double low = 0;
  double high = 1;
  for (int i = 0; i < kBisections; ++i) {
    const double middle = (low + high) / 2;
    const double slope = dot(gap_at(mix(start, end, middle)), end - start);
    if (slope <= 0) low = middle;
    if (slope >= 0) high = middle;
  }
  return gap_at(mix(start, end, low));
}

std::optional<Vector> findGap(const Octree& octree, const Capsule& capsule, bool takes_first) {
  std::optional<Vector> nearest;
  double squared_limit = capsule.radius * capsule.radius;
  const auto visit = [&](const Box& box, bool is_solid) {
    if (squared_limit == 0) return false;
    const Vector gap = gapFrom(box, capsule);
    if (!(dot(gap, gap) < squared_limit)) return false;
    if (is_solid) {
      nearest = gap;
      squared_limit = takes_first ? 0 : dot(gap, gap);
    }
    return true;
  };
  const Box bounds = octree.bounds();
  for (int axis = 0; octree.is_outside_solid && axis < 3; ++axis) {
    Box below{{-kFar, -kFar, -kFar}, {kFar, kFar, kFar}};
    Box above = below;
    below.max[axis] = bounds.min[axis];
    above.min[axis] = bounds.max[axis];
    visit(below, true);
    visit(above, true);
  }
  octree.traverse(visit);
  return nearest;
}

/// Pushes the capsule away from the nearest surface until it touches none. Fails if its segment is in solid space.
std::optional<Vector> pushFromSurfaces(const Octree& octree, const Capsule& capsule) {
  Vector offset;
  for (int i = 0; i <= kMaxPushes; ++i) {
    const auto gap = nearestGap(octree, capsule.movedBy(offset));
    if (!gap) return offset;
    if (length(*gap) == 0) break;
    offset = offset + *gap * (kClearance * capsule.radius / length(*gap) - 1);
  }
  return {};
}

}  // namespace

bool overlaps(const Octree& octree, const Capsule& capsule) { return findGap(octree, capsule, true).has_value(); }

std::optional<Vector> nearestGap(const Octree& octree, const Capsule& capsule) {
  return findGap(octree, capsule, false);
}

std::optional<Vector> pushOut(const Octree& octree, const Capsule& capsule) {
  if (!overlaps(octree, capsule)) return {};
  if (const auto offset = pushFromSurfaces(octree, capsule)) return offset;
  for (int step = 1; step <= kEscapeSteps; ++step) {
    for (const Vector& way : {kUp, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, kDown}) {
      const Vector shift = way * (step * capsule.radius / 2);
      if (const auto offset = pushFromSurfaces(octree, capsule.movedBy(shift))) return shift + *offset;
    }
  }
  return kUp * capsule.radius;
}

Vector slideSphere(const Octree& octree, const Vector& from, const Vector& to, double radius) {
  if (isSolid(octree, from)) return to;
  // With steps of half the radius, the centre never gets past a surface.
  const double steps = std::ceil(length(to - from) / (radius / 2));
  Vector centre = from;
  for (int i = 0; i < steps && i < kMaxSlideSteps; ++i) {
    const Vector step = (to - from) * (1 / steps);
    // A sphere that starts too near to a surface could otherwise step through it.
    if (trace(octree, centre, step * (1 / length(step)), length(step))) {
      centre = centre + pushFromSurfaces(octree, {centre, centre, radius}).value_or(Vector{});
      continue;
    }
    const Vector next = centre + step;
    if (const auto offset = pushFromSurfaces(octree, {next, next, radius}))
      centre = next + *offset;
    else if (overlaps(octree, {centre, centre, radius}))
      centre = next;  // The sphere started in a gap that is too narrow, so let it leave.
    else
      break;
  }
  return centre;
}

}  // namespace splatpack::collision
