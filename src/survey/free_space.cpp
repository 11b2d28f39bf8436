// A flood over the gaps between solid runs. It walks first, and then reaches over furniture and up to the walls.
#include "survey/free_space.hpp"

#include <deque>

namespace splatpack::survey {
namespace {

constexpr std::array<std::array<int, 2>, 4> kSides{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

/// A visitor's measures in voxels. The comments give them for eyes at 1.6 m.
struct Body {
  explicit Body(double eye_height) : eye_(eye_height) {}

  /// 35 cm.
  int step() const { return voxelsFor(0.22); }
  /// 1.35 m, since a visitor can duck under a lamp.
  int height() const { return std::max(step() + 1, voxelsFor(0.85)); }
  /// 13 cm: a narrower crack in a wall is no door. Bumps up to this height are noise.
  int radius() const { return static_cast<int>(0.08 * eye_); }
  /// 80 cm. A shiny floor has holes of this width where it shows a reflection.
  int stride() const { return voxelsFor(0.5); }
  /// 1.2 m.
  int reach() const { return voxelsFor(0.75); }

 private:
  int voxelsFor(double share) const { return std::max(1, static_cast<int>(std::lround(share * eye_))); }

  double eye_;
};

/// The free part of one gap in a column.
struct FreeRun {
  uint16_t x = 0;
  uint16_t z = 0;
  VoxelRun free;
  /// The next in its column, or -1.
  int32_t next = -1;
};

/// A place that the flood has come to, and has yet to go on from.
struct Visit {
  int x = 0;
  int z = 0;
  /// The space of the visitor: where they stand, up to their ceiling.
  VoxelRun range;
  /// The columns since the last one with a floor, or since the last one that was walked on.
  int distance = 0;
};

class Flood {
 public:
  Flood(const VoxelGrid& solid, const Body& body)
      : solid_(solid), shape_(solid.shape()), body_(body), first_(shape_.columnCount(), -1) {}

  size_t count() const { return spaces_.size(); }

  /// Real floors are all taken before any hole is crossed, so that the edge of a table is never taken for one.
  void walk(const Visit& start) {
    std::deque<Visit> on_floor{start};
    std::deque<Visit> over_hole;
    while (!on_floor.empty() || !over_hole.empty()) {
      std::deque<Visit>& queue = on_floor.empty() ? over_hole : on_floor;
      const Visit visit = queue.front();
      queue.pop_front();
      if (!claim(visit.x, visit.z, visit.range)) continue;
      for (const auto [dx, dz] : kSides) {
        const std::optional<Visit> next = stepTo(visit, visit.x + dx, visit.z + dz);
        if (next) (next->distance == 0 ? on_floor : over_hole).push_back(*next);
      }
    }
  }

  void reachOut() {
    // It has a visit for each space that is added here, in the same order.
    std::deque<Visit> queue;
    for (size_t i = 0, walked = spaces_.size(); i < spaces_.size(); ++i) {
      const FreeRun space = spaces_[i];
      const Visit visit = i < walked ? Visit{space.x, space.z, space.free} : queue.front();
      if (i >= walked) queue.pop_front();
      reachFrom(visit, space.free, queue);
    }
  }

  /// Gives each floor the median height of those round it, which leaves the edge of a stair where it is.
  void smoothFloors() {
    const int spacing = std::max(1, body_.radius());
    std::vector<uint16_t> smoothed;
    std::vector<uint16_t> heights;
    for (const FreeRun& space : spaces_) {
      const int bottom = space.free.bottom;
      heights.clear();
      for (int i = 0; i < 25; ++i) {
        forEachSpace(space.x + spacing * (i % 5 - 2), space.z + spacing * (i / 5 - 2), [&](const VoxelRun& other) {
          if (std::abs(other.bottom - bottom) <= body_.step()) heights.push_back(other.bottom);
        });
      }
      const auto median = heights.begin() + static_cast<ptrdiff_t>(heights.size() / 2);
      std::ranges::nth_element(heights, median);
      const bool is_noise = bottom - *median <= body_.radius() && *median < space.free.top;
      smoothed.push_back(is_noise ? *median : space.free.bottom);
    }
    for (size_t i = 0; i < spaces_.size(); ++i) spaces_[i].free.bottom = smoothed[i];
  }

  /// Of the free space and a solid rim round it.
  VoxelGrid toGrid() const {
    // Whole nodes of an octree then fit along the rim.
    constexpr int kAlignment = 32;
    std::array<int, 3> low = shape_.size;
    std::array<int, 3> high{};
    for (const FreeRun& space : spaces_) {
      low = {std::min<int>(low[0], space.x), std::min<int>(low[1], space.free.bottom), std::min<int>(low[2], space.z)};
      high = {std::max<int>(high[0], space.x), std::max<int>(high[1], space.free.top), std::max<int>(high[2], space.z)};
    }
    for (int& side : low) side -= GridShape::kBlockSide;
    GridShape shape{shape_.pointAt(low[0], low[1], low[2]), shape_.voxel_size};
    for (size_t axis = 0; axis < 3; ++axis)
      shape.size[axis] = kAlignment * ((high[axis] - low[axis] + 1) / kAlignment + 1);

    VoxelGrid grid(shape);
    std::vector<VoxelRun> free;
    std::vector<VoxelRun> runs;
    for (int z = 0; z < shape.size[2]; ++z) {
      for (int x = 0; x < shape.size[0]; ++x) {
        free.clear();
        forEachSpace(x + low[0], z + low[2], [&](const VoxelRun& run) { free.push_back(run); });
        std::ranges::sort(free, {}, &VoxelRun::bottom);
        runs.clear();
        int top = 0;
        for (const VoxelRun& run : free) {
          if (run.bottom - low[1] > top) runs.push_back(VoxelRun::of(top, run.bottom - low[1]));
          top = std::max(top, run.top - low[1]);
        }
        runs.push_back(VoxelRun::of(top, shape.size[1]));
        grid.setColumn(x, z, runs);
      }
    }
    return grid;
  }

 private:
  template <typename Callback>
  void forEachSpace(int x, int z, const Callback& callback) const {
    if (!shape_.hasColumn(x, z)) return;
    for (int32_t i = first_[shape_.columnIndex(x, z)]; i >= 0; i = spaces_[i].next) callback(spaces_[i].free);
  }

  bool isTaken(int x, int z, const VoxelRun& range) const {
    bool overlaps = false;
    forEachSpace(x, z, [&](const VoxelRun& run) { overlaps |= run.bottom < range.top && range.bottom < run.top; });
    return overlaps;
  }

  /// Makes a range free, unless some of it is so already.
  bool claim(int x, int z, const VoxelRun& range) {
    if (isTaken(x, z, range)) return false;
    int32_t& first = first_[shape_.columnIndex(x, z)];
    spaces_.push_back({static_cast<uint16_t>(x), static_cast<uint16_t>(z), range, first});
    first = static_cast<int32_t>(spaces_.size() - 1);
    return true;
  }

  std::optional<Visit> stepTo(const Visit& from, int x, int z) const {
    if (!shape_.hasColumn(x, z)) return std::nullopt;
    const int knee = from.range.bottom + body_.step();
    const VoxelRun gap = solid_.gapAt(x, knee, z);
    const bool has_floor = gap.bottom > 0 && gap.bottom >= from.range.bottom - body_.step();
    const Visit next{x, z, {has_floor ? gap.bottom : from.range.bottom, gap.top}, has_floor ? 0 : from.distance + 1};
    if (next.range.height() < body_.height() || next.distance > body_.stride() || isTaken(x, z, next.range)) {
      return std::nullopt;
    }
    for (const auto [dx, dz] : kSides) {
      const VoxelRun beside =
          solid_.gapAt(x + dx * body_.radius(), next.range.bottom + body_.step(), z + dz * body_.radius());
      if (beside.top < next.range.bottom + body_.height()) return std::nullopt;
    }
    return next;
  }

  /// Frees the gaps that open on to `free` in the next columns, as far as they lie within the visitor's range.
  void reachFrom(const Visit& visit, VoxelRun free, std::deque<Visit>& queue) {
    if (visit.distance >= body_.reach()) return;
    for (const auto [dx, dz] : kSides) {
      const int x = visit.x + dx;
      const int z = visit.z + dz;
      if (!shape_.hasColumn(x, z)) continue;
      const std::span<const VoxelRun> runs = solid_.column(x, z);
      for (size_t i = 0; i <= runs.size(); ++i) {
        const int bottom = std::max<int>(i > 0 ? runs[i - 1].top : 0, visit.range.bottom);
        const int top = std::min<int>(i < runs.size() ? runs[i].bottom : shape_.size[1], visit.range.top);
        const int opening = std::min<int>(top, free.top) - std::max<int>(bottom, free.bottom);
        if (opening < body_.step() || !claim(x, z, VoxelRun::of(bottom, top))) continue;
        queue.push_back({x, z, visit.range, visit.distance + 1});
      }
    }
  }

  const VoxelGrid& solid_;
  const GridShape& shape_;
  Body body_;
  /// The first space of each column, or -1.
  std::vector<int32_t> first_;
  std::vector<FreeRun> spaces_;
};

}  // namespace

std::optional<VoxelGrid> carveFreeSpace(const VoxelGrid& solid, const Point3& eye, double eye_height) {
  const GridShape& shape = solid.shape();
  if (!shape.bounds().contains(eye)) return std::nullopt;
  const Body body(eye_height / shape.voxel_size);
  const Point3 at = shape.inVoxels(eye);
  const std::array<int, 3> voxel{static_cast<int>(at[0]), static_cast<int>(at[1]), static_cast<int>(at[2])};
  const auto [x, y, z] = voxel;
  if (!shape.hasColumn(x, z) || solid.isSolid(x, y, z)) return std::nullopt;

  // The floor may have a hole, or a speck above it, just under the eye.
  std::vector<double> floors;
  for (int i = 0; i < 25; ++i) {
    const int bottom = solid.gapAt(x + body.radius() * (i % 5 - 2), y, z + body.radius() * (i / 5 - 2)).bottom;
    if (bottom > 0) floors.push_back(bottom);
  }
  const double floor = floors.empty() ? std::max(0.0, at[1] - eye_height / shape.voxel_size) : quantile(floors, 0.5);
  // A camera that is high above the ground is no visitor's.
  if (at[1] - floor > 2 * eye_height / shape.voxel_size + 2) return std::nullopt;

  Flood flood(solid, body);
  flood.walk({x, z, VoxelRun::of(static_cast<int>(floor), solid.gapAt(x, y, z).top)});
  if (flood.count() < static_cast<size_t>(body.height()) * body.height() / 2) return std::nullopt;
  flood.reachOut();
  flood.smoothFloors();
  return flood.toGrid();
}

}  // namespace splatpack::survey
