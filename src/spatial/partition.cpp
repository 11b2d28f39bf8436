#include "spatial/partition.hpp"

#include "spatial/split.hpp"

namespace splatpack {
namespace {

/// A hash that looks random, and is different for each id.
uint32_t hashOf(uint32_t id) {
  id = (id ^ id >> 15) * 0x85EBCA6BU;
  id = (id ^ id >> 13) * 0xC2B2AE35U;
  return id ^ id >> 16;
}

/// Unrelated to the hash that picks the sample.
float tieBreakOf(uint32_t id) { return static_cast<float>(hashOf(~id) >> 8); }

}  // namespace

void PointSampler::add(const SizedPoint& point) {
  if (hashOf(point.id) > max_hash_) return;
  points_.push_back(point);
  if (points_.size() <= 2 * min_size_) return;
  max_hash_ /= 2;
  std::erase_if(points_, [&](const SizedPoint& one) { return hashOf(one.id) > max_hash_; });
}

Partition::Partition(std::span<SizedPoint> sample, int depth) : nodes_(size_t{1} << depth) { cut(1, sample); }

void Partition::cut(size_t node, std::span<SizedPoint> points) {
  if (node >= leafCount() || points.empty()) return;
  const size_t half = points.size() / 2;
  const auto axis = static_cast<uint32_t>(longestAxis(points));
  splitAtKey(points, half, alongAxis(axis));
  const float place = points[half].at[axis];

  const size_t below = moveToFront(points.first(half), [=](const SizedPoint& p) { return p.at[axis] < place; });
  const size_t level = moveToFront(points.subspan(half), [=](const SizedPoint& p) { return p.at[axis] == place; });
  splitAtKey(points.subspan(below, half - below + level), half - below,
             [](const SizedPoint& p) { return tieBreakOf(p.id); });

  nodes_[node] = {axis, place, tieBreakOf(points[half].id)};
  cut(2 * node, points.first(half));
  cut(2 * node + 1, points.subspan(half));
}

size_t Partition::leafOf(const Point& point) const {
  const float tie_break = tieBreakOf(point.id);
  size_t index = 1;
  while (index < leafCount()) {
    const Node& node = nodes_[index];
    const float at = point.at[node.axis];
    index = 2 * index + (at == node.place ? tie_break >= node.tie_break : at > node.place);
  }
  return index - leafCount();
}

}  // namespace splatpack
