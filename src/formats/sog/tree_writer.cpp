#include "formats/sog/tree_writer.hpp"

#include <numeric>

namespace splatpack::sog {
namespace {

/// Calls `take` with the points of each leaf, from left to right.
template <typename Take>
void forEachLeaf(std::span<Point> points, int depth, const Take& take) {
  if (depth == 0) return take(points);
  const size_t half = points.size() / 2;
  splitLongestSide(points, half);
  forEachLeaf(points.first(half), depth - 1, take);
  forEachLeaf(points.subspan(half), depth - 1, take);
}

void growByExtents(const Block& block, Bounds& bounds) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z, w] = block.rotation.load(i);
    // Half of the rotation matrix.
    const Lanes<3> rows[] = {{0.5F - (y * y + z * z), x * y - w * z, x * z + w * y},
                             {x * y + w * z, 0.5F - (x * x + z * z), y * z - w * x},
                             {x * z - w * y, y * z + w * x, 0.5F - (x * x + y * y)}};
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const Lanes<3> size{exp(sx), exp(sy), exp(sz)};
    for (size_t axis = 0; axis < 3; ++axis) {
      const Lanes<3>& row = rows[axis];
      const Float4 reach = (abs(row[0]) * size[0] + abs(row[1]) * size[1] + abs(row[2]) * size[2]) * 2.0F;
      const Float4 centre = block.position[axis].load(i);
      bounds.min[axis] = std::min(bounds.min[axis], leastLane(max(centre - reach, -kLargest)));
      bounds.max[axis] = std::max(bounds.max[axis], greatestLane(min(centre + reach, kLargest)));
    }
  }
}

}  // namespace

Status TreeWriter::open(const SplatStore& store, int depth) {
  const size_t levels = level_ends_.size();
  const size_t in_tree = levels > 0 ? level_ends_.back() : 0;
  Buffer<Point> points;
  Buffer<uint32_t> filled;
  SPLATPACK_TRY(ids_.allocate(store.count()));
  std::iota(ids_.data(), ids_.data() + ids_.size(), 0U);
  if (levels == 0) return {};
  SPLATPACK_TRY(store.listPoints(points));
  SPLATPACK_TRY(counts_.allocate(uint64_t{levels} << depth));
  SPLATPACK_TRY(bounds_.allocate(uint64_t{1} << depth));
  SPLATPACK_TRY(filled.allocate(levels));
  for (size_t level = 1; level < levels; ++level) filled[level] = level_ends_[level - 1];

  const auto place = [&](std::span<Point> run, size_t first) {
    for (size_t i = 0; i < run.size(); ++i) ids_[first + i] = run[i].id;
    return ids().subspan(first, run.size());
  };
  size_t leaf = 0;
  forEachLeaf(points.span().first(in_tree), depth, [&](std::span<Point> rest) {
    Bounds& bounds = bounds_[leaf] = {};
    for (size_t level = 0; level < levels; ++level) {
      const auto is_own = [&](const Point& point) { return point.id < level_ends_[level]; };
      const auto count = static_cast<uint32_t>(std::partition(rest.begin(), rest.end(), is_own) - rest.begin());
      store.readBlocks(place(rest.first(count), filled[level]),
                       [&](const Block& block, size_t) { growByExtents(block, bounds); });
      counts_[leaf * levels + level] = count;
      filled[level] += count;
      rest = rest.subspan(count);
    }
    ++leaf;
  });
  return {};
}

const Bounds& TreeWriter::measure(const SplatStore& store, size_t first, size_t count) {
  measured_ = {};
  store.readBlocks(ids().subspan(first, count), [&](const Block& block, size_t) { growByExtents(block, measured_); });
  return measured_;
}

}  // namespace splatpack::sog
