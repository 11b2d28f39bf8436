#include "simplify/floaters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace splatpack::simplifier {
namespace {

constexpr size_t kStepPoints = 16384;
constexpr size_t kSpacingSamples = 2048;
/// The spacing is the distance within which this share of the subject's splats have all their neighbours.
constexpr float kSpacingShare = 0.85F;

// A reach is the sum of so many spacings, so many times the splat's greatest scale, and this part of its distance from
// a ball of so many times the subject's radius.
constexpr float kReachSpacings = 2;
constexpr float kReachScales = 4;
constexpr float kReachOfDistance = 0.3F;
constexpr float kNearRadii = 3;

/// A clump is solid with this share of the scene's splats, within these bounds.
constexpr size_t kSplatsForSolid = 200;
constexpr size_t kMinSolid = 12;
constexpr size_t kMaxSolid = 128;
/// Or with the least of those, if it is as long as this many of its splats' mean reach.
constexpr float kWireReaches = 4;
/// Support is passed on from clump to clump no more often than this.
constexpr int kMaxSupportPasses = 8;

}  // namespace

std::array<FloaterFinder::Neighbour, FloaterFinder::kNeighbours> FloaterFinder::neighboursOf(uint32_t index,
                                                                                             float reach) const {
  std::array<Neighbour, kNeighbours> nearest;
  nearest.fill({reach * reach, index});
  tree_.search(points_[index].at, reach * reach, [&](uint32_t other, float squared_distance) {
    if (other != index) {
      size_t place = kNeighbours - 1;
      for (; place > 0 && nearest[place - 1].squared_distance > squared_distance; --place) {
        nearest[place] = nearest[place - 1];
      }
      nearest[place] = {squared_distance, other};
    }
    return nearest.back().squared_distance;
  });
  return nearest;
}

float FloaterFinder::measureSpacing() const {
  std::vector<float> distances;
  for (size_t index = 0; index < points_.size(); index += points_.size() / kSpacingSamples + 1) {
    if (squaredDistance(points_[index].at, subject_.centre) > subject_.radius * subject_.radius) continue;
    distances.push_back(neighboursOf(static_cast<uint32_t>(index), INFINITY).back().squared_distance);
  }
  if (distances.empty()) return INFINITY;
  std::ranges::sort(distances);
  return std::sqrt(distances[static_cast<size_t>(kSpacingShare * static_cast<float>(distances.size()))]);
}

float FloaterFinder::reachOf(uint32_t index) const {
  const SizedPoint& point = points_[index];
  const float beyond = std::sqrt(squaredDistance(point.at, subject_.centre)) - kNearRadii * subject_.radius;
  return (kReachSpacings * spacing_ + kReachScales * point.size + kReachOfDistance * std::max(beyond, 0.0F)) /
         strength_;
}

uint32_t FloaterFinder::clumpOf(uint32_t index) {
  while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
  return index;
}

Status FloaterFinder::begin(std::span<SizedPoint> points, float strength) {
  points_ = points;
  strength_ = strength;
  linked_ = 0;
  subject_ = findSubject(points_);
  SPLATPACK_TRY(tree_.build(points_));
  spacing_ = measureSpacing();
  SPLATPACK_TRY(parents_.allocate(points_.size()));
  std::iota(parents_.data(), parents_.data() + points_.size(), 0);
  return solid_.allocate(points_.size());
}

size_t FloaterFinder::step() {
  for (const size_t end = std::min(points_.size(), linked_ + kStepPoints); linked_ < end; ++linked_) {
    const auto index = static_cast<uint32_t>(linked_);
    for (const auto [squared_distance, other] : neighboursOf(index, reachOf(index))) {
      const uint32_t a = clumpOf(index);
      const uint32_t b = clumpOf(other);
      if (a != b && std::sqrt(squared_distance) <= reachOf(other)) parents_[std::max(a, b)] = std::min(a, b);
    }
  }
  return points_.size() - linked_;
}

Status FloaterFinder::markSolidClumps() {
  struct Clump {
    uint32_t count;
    float total_reach;
    /// From its first point, which is near an end, since the tree has sorted them.
    float squared_length;
  };
  Buffer<Clump> clumps;
  SPLATPACK_TRY(clumps.allocate(points_.size()));
  for (uint32_t index = 0; index < points_.size(); ++index) {
    const uint32_t first = clumpOf(index);
    Clump& clump = clumps[first];
    ++clump.count;
    clump.total_reach += reachOf(index);
    clump.squared_length = std::max(clump.squared_length, squaredDistance(points_[index].at, points_[first].at));
  }
  const size_t many = std::clamp(points_.size() / kSplatsForSolid, kMinSolid, kMaxSolid);
  for (size_t first = 0; first < points_.size(); ++first) {
    const auto [count, total_reach, squared_length] = clumps[first];
    const bool is_long = std::sqrt(squared_length) * static_cast<float>(count) >= kWireReaches * total_reach;
    solid_[first] = count >= many || (count >= kMinSolid && is_long);
  }
  return {};
}

bool FloaterFinder::markSupportedClumps() {
  bool found = false;
  for (uint32_t index = 0; index < points_.size(); ++index) {
    uint8_t& solid = solid_[clumpOf(index)];
    if (solid) continue;
    const float squared_reach = reachOf(index) * reachOf(index);
    tree_.search(points_[index].at, squared_reach, [&](uint32_t other, float) {
      solid = solid_[clumpOf(other)];
      return solid ? 0 : squared_reach;
    });
    found = found || solid;
  }
  return found;
}

Result<std::span<const SizedPoint>> FloaterFinder::finish() {
  SPLATPACK_TRY(markSolidClumps());
  // Where nothing is solid, there is no air either.
  if (std::ranges::count(solid_.span(), 1) == 0) return std::span<const SizedPoint>();
  for (int pass = 0; pass < kMaxSupportPasses && markSupportedClumps();) ++pass;
  size_t count = 0;
  for (uint32_t index = 0; index < points_.size(); ++index) {
    if (!solid_[clumpOf(index)]) std::swap(points_[count++], points_[index]);
  }
  return std::span<const SizedPoint>(points_.first(count));
}

}  // namespace splatpack::simplifier
