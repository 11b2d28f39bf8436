#include "spatial/spatial_order.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

#include "core/checked.hpp"
#include "spatial/split.hpp"

namespace splatpack {
namespace {

using Centre = std::array<float, 3>;

/// The maximum number of cuts between groups. Each costs a pass over its points.
constexpr int kMaxCuts = 32;
/// Distances are counted by the exponents of their floats.
constexpr size_t kOctaves = 256;
/// This many empty octaves separate two groups.
constexpr size_t kGapOctaves = 2;
/// A tail is at most this share of a group, and spreads over at least this many octaves.
constexpr size_t kTailShare = 8;
constexpr size_t kTailOctaves = 2;

/// Returns the largest difference along any axis, since that is what enlarges a box.
float distance(const Centre& a, const Centre& b) {
  return std::max({std::fabs(a[0] - b[0]), std::fabs(a[1] - b[1]), std::fabs(a[2] - b[2])});
}

size_t octaveOf(float length) { return std::bit_cast<uint32_t>(length) >> 23; }

/// The point of a sample whose third neighbour in the sample is nearest.
Centre densestPlace(std::span<const Point> points) {
  constexpr size_t kMaxSamples = 512;
  constexpr size_t kNeighbour = 3;
  std::vector<Centre> sample(std::clamp(points.size() / 16, kNeighbour + 1, kMaxSamples));
  for (size_t i = 0; i < sample.size(); ++i) {
    const auto scattered = static_cast<uint32_t>(i * 0x9E3779B9U);
    sample[i] = points[uint64_t{scattered} * points.size() >> 32].at;
  }
  Centre densest = sample[0];
  float min_distance = INFINITY;
  std::vector<float> near;
  for (const Centre& place : sample) {
    near.clear();
    for (const Centre& other : sample) {
      if (distance(place, other) < min_distance) near.push_back(distance(place, other));
    }
    if (near.size() <= kNeighbour) continue;
    std::ranges::nth_element(near, near.begin() + kNeighbour);
    min_distance = near[kNeighbour];
    densest = place;
  }
  return densest;
}

/// If the points nearest to `centre` form a separate group, returns how many they are.
std::optional<size_t> findInnerGroup(std::span<const Point> points, const Centre& centre, size_t run) {
  std::array<size_t, kOctaves> counts{};
  for (const Point& point : points) ++counts[octaveOf(distance(point.at, centre))];
  size_t top = kOctaves - 1;
  while (counts[top] == 0) --top;

  std::optional<size_t> within_tail;
  size_t inner = points.size();
  size_t empty = 0;
  for (size_t octave = top; octave > 0; --octave) {
    inner -= counts[octave];
    if (inner < run) break;
    empty = counts[octave] == 0 ? empty + 1 : 0;
    if (empty == kGapOctaves) return inner;
    // There is no gap here, so cut at a multiple of the run length, which leaves no leftover points.
    if (top - octave >= kTailOctaves && points.size() - inner <= points.size() / kTailShare) {
      within_tail = inner / run * run;
    }
  }
  return within_tail;
}

void bringNearestToFront(std::span<Point> points, const Centre& centre, size_t count) {
  splitByKey(points, count, [&](const Point& point) { return distance(point.at, centre); });
}

/// Divides points into groups, inner ones first. If there are several groups, each one's farthest points are put last.
void findGroups(std::span<Point> points, size_t run, int& cuts_left, std::vector<std::span<Point>>& groups) {
  if (points.size() <= run) return groups.push_back(points);
  const Centre centre = densestPlace(points);
  const std::optional<size_t> inner = cuts_left > 0 ? findInnerGroup(points, centre, run) : std::nullopt;
  if (!inner) {
    if (cuts_left < kMaxCuts) bringNearestToFront(points, centre, points.size() / run * run);
    return groups.push_back(points);
  }
  --cuts_left;
  bringNearestToFront(points, centre, *inner);
  findGroups(points.first(*inner), run, cuts_left, groups);
  findGroups(points.subspan(*inner), run, cuts_left, groups);
}

}  // namespace

void orderSpatially(std::span<Point> points, size_t run) {
  while (points.size() > run) {
    const size_t half = roundUp(points.size() / 2, run);
    splitLongestSide(points, half);
    orderSpatially(points.first(half), run);
    points = points.subspan(half);
  }
}

void orderInChunks(std::span<Point> points, size_t run) {
  std::vector<std::span<Point>> groups;
  int cuts_left = kMaxCuts;
  findGroups(points, run, cuts_left, groups);
  if (groups.size() == 1) return orderSpatially(points, run);

  // The innermost group's leftovers come last, so that some of them may get the short final run to themselves.
  std::vector<Point> leftovers;
  Point* next = points.data();
  for (const std::span<Point> group : groups) {
    const std::span<Point> whole_runs = group.first(group.size() / run * run);
    leftovers.insert(leftovers.begin(), whole_runs.end(), group.end());
    orderSpatially(whole_runs, run);
    for (const Point& point : whole_runs) *next++ = point;
  }
  std::ranges::copy(leftovers, next);
}

}  // namespace splatpack
