#include "collision/paths.hpp"

#include <limits>
#include <numbers>
#include <queue>
#include <unordered_map>
#include <utility>

#include "collision/rays.hpp"

namespace splatpack::collision {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kNone = -1;
/// The lattice's spacing, in body radii. It is under 1, so that no wall fits between two neighbouring nodes.
constexpr double kSpacing = 0.625;
/// A search ends when it has seen this many nodes. With an eye height of 1.6 m, they cover 1,500 m² of floor.
constexpr size_t kMaxNodes = 150'000;
/// A step in a cramped place costs as much as this many others.
constexpr double kCrampedCost = 3;
/// Overestimating the remaining distance makes A* visit far fewer nodes. Straightening the path removes most of the
/// detours that this causes.
constexpr double kHeuristicWeight = 1.3;
constexpr int kSmoothingPasses = 6;
/// A connected region with fewer nodes is an island, not a floor. With an eye height of 1.6 m this is 6 m², which is
/// larger than a bed.
constexpr size_t kFloorNodes = 600;
/// Places to stand are sought on rings, each this much wider than the last.
constexpr double kRingGrowth = 1.2;
constexpr int kMaxRings = 72;
constexpr int kRingSamples = 24;

enum class Region : uint8_t { kUnknown, kIsland, kFloor };

struct Node {
  int x = 0, z = 0;
  Vector feet;
  bool can_stand = false;
  bool is_cramped = false;
  bool is_closed = false;
  Region region = Region::kUnknown;
  /// Another node of the same column, on another storey.
  int next_in_column = kNone;
  int parent = kNone;
  double cost = kInfinity;
  double length = 0;
};

/// The standing positions on a square lattice. Each node is computed when it is first requested.
class Lattice {
 public:
  Lattice(const Walker& walker, const Vector& origin) : walker_(walker), origin_(origin) {}

  double spacing() const { return kSpacing * walker_.radius(); }
  size_t size() const { return nodes_.size(); }
  Node& operator[](int node) { return nodes_[node]; }
  Vector pointAt(int x, int z, double height) const {
    return {origin_.x + x * spacing(), height, origin_.z + z * spacing()};
  }

  /// The node of a column that is within a step of `height`, or `kNone` if there is no place to stand there.
  int nodeAt(int x, int z, double height) {
    const uint64_t key = uint64_t{static_cast<uint32_t>(x)} << 32 | static_cast<uint32_t>(z);
    int& column = columns_.try_emplace(key, kNone).first->second;
    for (int i = column; i != kNone; i = nodes_[i].next_in_column) {
      // A place that is out of reach from one stair may be in reach from the next.
      const double reach = walker_.stepHeight() * (nodes_[i].can_stand ? 1 : 0.25);
      if (std::abs(nodes_[i].feet.y - height) <= reach) return nodes_[i].can_stand ? i : kNone;
    }
    const auto feet = walker_.stand(pointAt(x, z, height));
    nodes_.push_back({.x = x,
                      .z = z,
                      .feet = feet.value_or(pointAt(x, z, height)),
                      .can_stand = feet.has_value(),
                      .is_cramped = feet && walker_.isCramped(*feet),
                      .next_in_column = column});
    column = static_cast<int>(nodes_.size()) - 1;
    return feet ? column : kNone;
  }

  /// Returns a node's eight neighbours, with `kNone` for each one that cannot be stepped to.
  std::array<int, 8> neighboursOf(int node) {
    const Node from = nodes_[node];
    std::array<int, 8> neighbours;
    for (int i = 0; i < 8; ++i) {
      const int place = i < 4 ? i : i + 1;
      neighbours[i] = nodeAt(from.x + place % 3 - 1, from.z + place / 3 - 1, from.feet.y);
    }
    return neighbours;
  }

  /// Flood-fills from a node until it is known whether the node is on a floor or an island.
  Region regionOf(int start) {
    if (nodes_[start].region != Region::kUnknown) return nodes_[start].region;
    std::vector<int> flooded{start};
    Region region = nodes_[start].region = Region::kIsland;
    for (size_t i = 0; i < flooded.size() && region == Region::kIsland; ++i) {
      for (const int next : neighboursOf(flooded[i])) {
        if (next == kNone) continue;
        if (nodes_[next].region == Region::kFloor || flooded.size() >= kFloorNodes) region = Region::kFloor;
        if (nodes_[next].region != Region::kUnknown) continue;
        nodes_[next].region = Region::kIsland;
        flooded.push_back(next);
      }
    }
    for (const int node : flooded) nodes_[node].region = region;
    return region;
  }

 private:
  const Walker& walker_;
  Vector origin_;
  std::vector<Node> nodes_;
  std::unordered_map<uint64_t, int> columns_;
};

struct Waypoint {
  Vector feet;
  bool is_cramped;
};

bool isAtGoal(const Walker& walker, const Vector& feet, const Vector& goal) {
  return length(level(goal - feet)) <= walker.radius() && std::abs(goal.y - feet.y) <= walker.stepHeight();
}

/// A* on the lattice. The first waypoint is `from`.
std::vector<Waypoint> search(const Walker& walker, const Vector& from, const Vector& to, double max_length) {
  Lattice lattice(walker, from);
  // The start is not checked, since a walker that was stopped between two waypoints may just touch a wall.
  lattice.nodeAt(0, 0, from.y);
  lattice[0].feet = from;
  lattice[0].cost = 0;
  std::priority_queue<std::pair<double, int>> open;
  open.emplace(0, 0);
  int nearest = 0;
  while (!open.empty() && lattice.size() < kMaxNodes && !isAtGoal(walker, lattice[nearest].feet, to)) {
    const int index = open.top().second;
    open.pop();
    if (std::exchange(lattice[index].is_closed, true)) continue;
    const Node node = lattice[index];
    if (isAtGoal(walker, node.feet, to) || length(to - node.feet) < length(to - lattice[nearest].feet)) nearest = index;
    for (const int neighbour : lattice.neighboursOf(index)) {
      if (neighbour == kNone) continue;
      Node& next = lattice[neighbour];
      const double step = length(next.feet - node.feet);
      const double cost = node.cost + step * (next.is_cramped ? kCrampedCost : 1);
      if (next.is_closed || cost >= next.cost || node.length + step > max_length) continue;
      next.cost = cost;
      next.length = node.length + step;
      next.parent = index;
      open.emplace(-(cost + kHeuristicWeight * length(to - next.feet)), neighbour);
    }
  }
  std::vector<Waypoint> waypoints;
  for (int i = nearest; i != kNone; i = lattice[i].parent)
    waypoints.push_back({lattice[i].feet, lattice[i].is_cramped});
  std::ranges::reverse(waypoints);
  return waypoints;
}

/// Returns the straight walk from the first waypoint to the last, without its start. Returns nothing if that walk is
/// blocked, or is more cramped than the waypoints.
std::optional<std::vector<Vector>> shortcut(const Walker& walker, std::span<const Waypoint> waypoints) {
  const Vector from = waypoints.front().feet;
  const Vector to = waypoints.back().feet;
  auto cramped_left = std::ranges::count_if(waypoints, &Waypoint::is_cramped);
  const double steps = std::ceil(length(level(to - from)) / (kSpacing * walker.radius()));
  std::vector<Vector> points;
  double height = from.y;
  for (int i = 1; i <= steps; ++i) {
    const auto feet = walker.stand(level(mix(from, to, i / steps)) + kUp * height);
    if (!feet || (walker.isCramped(*feet) && --cramped_left < 0)) return {};
    points.push_back(*feet);
    height = feet->y;
  }
  if (std::abs(height - to.y) > walker.stepHeight() / 2) return {};
  return points;
}

/// Replaces the lattice's zigzags by straight lines. The end of each line is found by bisection.
std::vector<Vector> straighten(const Walker& walker, std::span<const Waypoint> waypoints) {
  std::vector<Vector> points{waypoints.front().feet};
  while (waypoints.size() > 1) {
    std::vector<Vector> line{waypoints[1].feet};
    size_t reached = 1;
    size_t blocked = waypoints.size();
    for (size_t end = blocked - 1; end > reached; end = (reached + blocked) / 2) {
      auto longer = shortcut(walker, waypoints.first(end + 1));
      (longer ? reached : blocked) = end;
      if (longer) line = std::move(*longer);
    }
    for (const Vector& point : line) points.push_back(point);
    waypoints = waypoints.subspan(reached);
  }
  return points;
}

void roundCorners(const Walker& walker, std::vector<Vector>& points) {
  for (int pass = 0; pass < kSmoothingPasses; ++pass) {
    for (size_t i = 1; i + 1 < points.size(); ++i) {
      const Vector shift = level(mix(points[i - 1], points[i + 1], 0.5) - points[i]);
      if (length(shift) < walker.radius() / 100) continue;
      const auto feet = walker.stand(points[i] + shift);
      const auto is_in_reach = [&](const Vector& other) { return std::abs(other.y - feet->y) <= walker.stepHeight(); };
      if (feet && is_in_reach(points[i - 1]) && is_in_reach(points[i + 1])) points[i] = *feet;
    }
  }
}

/// The height of each surface in a column that has empty space above it.
std::vector<double> floorsAt(const Octree& octree, Vector point) {
  const double nudge = octree.voxelSize() / 2;
  std::vector<double> floors;
  for (point.y = octree.bounds().max.y + nudge;;) {
    const auto air = trace(octree, point, kDown, kInfinity, Space::kEmpty);
    if (!air) return floors;
    const double top = point.y - air->distance - (air->axis < 0 ? 0 : nudge);
    const auto ground = trace(octree, {point.x, top, point.z}, kDown, kInfinity);
    // Far from the origin, a nudge may be lost in rounding.
    if (!ground || !(top - ground->distance - nudge < point.y)) return floors;
    floors.push_back(top - ground->distance);
    point.y = floors.back() - nudge;
  }
}

}  // namespace

Path findPath(const Walker& walker, const Vector& from, const Vector& to, double max_length) {
  std::vector<Waypoint> waypoints = search(walker, from, to, max_length);
  const Vector last = waypoints.back().feet;
  const bool arrives = isAtGoal(walker, last, to);
  if (const auto goal = arrives ? walker.stand(level(to) + kUp * last.y) : std::nullopt)
    waypoints.push_back({*goal, walker.isCramped(*goal)});
  Path path{straighten(walker, waypoints), arrives};
  roundCorners(walker, path.points);
  return path;
}

std::optional<Vector> findStandingPlace(const Walker& walker, const Vector& eye) {
  const Box bounds = walker.octree().bounds();
  const Vector centre = bounds.nearestTo(eye);
  Lattice lattice(walker, centre);
  std::optional<Vector> best;
  double best_cost = kInfinity;
  // An island wins only if there is no floor within this distance.
  const double island_cost = 4 * walker.eyeHeight();
  const auto try_column = [&](int x, int z, double away) {
    for (const double floor : floorsAt(walker.octree(), lattice.pointAt(x, z, 0))) {
      // A point near a ceiling belongs to the storey below, so a floor above the point costs more.
      const double cost = away + std::abs(floor + walker.eyeHeight() - centre.y) * (floor > centre.y ? 4 : 1);
      const int node = cost < best_cost ? lattice.nodeAt(x, z, floor) : kNone;
      if (node == kNone) continue;
      const double whole_cost = cost + (lattice.regionOf(node) == Region::kIsland ? island_cost : 0);
      if (whole_cost >= best_cost) continue;
      best = lattice[node].feet;
      best_cost = whole_cost;
    }
  };
  try_column(0, 0, 0);
  double radius = 1;
  for (int ring = 0; ring < kMaxRings; ++ring, radius = std::max(radius + 1, radius * kRingGrowth)) {
    const double away = radius * lattice.spacing();
    if (away >= best_cost || away > length(bounds.max - bounds.min)) break;
    for (int i = 0; i < kRingSamples; ++i) {
      // Every other ring is rotated by half a sample, so that the samples do not line up radially.
      const double angle = std::numbers::pi * (2 * i + ring % 2) / kRingSamples;
      const auto column_of = [radius](double share) { return static_cast<int>(std::round(radius * share)); };
      try_column(column_of(std::cos(angle)), column_of(std::sin(angle)), away);
    }
  }
  return best;
}

}  // namespace splatpack::collision
