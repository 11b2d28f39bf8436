#include "survey/place.hpp"

#include <numbers>
#include <numeric>

#include "survey/trend.hpp"

namespace splatpack::survey {
namespace {

constexpr size_t kDirections = Standpoint::kDirections;
/// In metres.
constexpr double kHumanEyeHeight = 1.6;
/// As a part of a room's height.
constexpr double kIndoorEyeHeight = 0.6;

/// The top of a solid run with room above it.
struct Floor {
  int x = 0;
  int z = 0;
  VoxelRun gap;
  /// The floors that are joined to it, itself included.
  size_t area = 0;
};

bool isFloorNear(const VoxelGrid& grid, int x, int z, int height) {
  return std::ranges::any_of(grid.column(x, z), [&](const VoxelRun& run) { return std::abs(run.top - height) <= 1; });
}

bool isLevel(const VoxelGrid& grid, int x, int z, int height) {
  constexpr int kReach = 3;
  int level = 0;
  for (int i = 0; i < 9; ++i) level += isFloorNear(grid, x + kReach * (i % 3 - 1), z + kReach * (i / 3 - 1), height);
  return level >= 7;
}

/// The level floors, in the order of their columns.
std::vector<Floor> findFloors(const VoxelGrid& grid) {
  constexpr int kMinHeadroom = 5;
  const GridShape& shape = grid.shape();
  std::vector<Floor> floors;
  for (int z = 0; z < shape.size[2]; ++z) {
    for (int x = 0; x < shape.size[0]; ++x) {
      for (const VoxelRun& run : grid.column(x, z)) {
        const VoxelRun gap = grid.gapAt(x, run.top, z);
        if (gap.height() >= kMinHeadroom && isLevel(grid, x, z, run.top)) floors.push_back({x, z, gap});
      }
    }
  }
  return floors;
}

/// Joins neighbours of nearly one height, and gives each floor the area of its group.
void measureAreas(std::vector<Floor>& floors) {
  std::vector<size_t> parents(floors.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](size_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  const auto column_of = [](const Floor& floor) { return std::pair(floor.z, floor.x); };
  for (size_t i = 0; i < floors.size(); ++i) {
    const Floor& floor = floors[i];
    for (const std::pair<int, int>& next : {std::pair(floor.z, floor.x + 1), std::pair(floor.z + 1, floor.x)}) {
      for (const Floor& other : std::ranges::equal_range(floors, next, {}, column_of)) {
        if (std::abs(other.gap.bottom - floor.gap.bottom) <= 1) parents[root(&other - floors.data())] = root(i);
      }
    }
  }
  for (size_t i = 0; i < floors.size(); ++i) ++floors[root(i)].area;
  for (size_t i = 0; i < floors.size(); ++i) floors[i].area = floors[root(i)].area;
}

Point3 eyeAbove(const VoxelGrid& grid, const Floor& floor, double eye_height) {
  return grid.shape().pointAt(floor.x + 0.5, floor.gap.bottom - 0.5, floor.z + 0.5) + Point3{0, eye_height, 0};
}

Standpoint standAt(const VoxelGrid& grid, const Floor& floor, double eye_height) {
  Standpoint point{eyeAbove(grid, floor, eye_height)};
  for (size_t i = 0; i < kDirections; ++i) point.depth[i] = grid.castRay(point.eye, Standpoint::direction(1.0 * i));
  return point;
}

/// Whether things rise well above the horizon on opposite sides of a point. The ground beside an object has them on one
/// side only, and grass or a far range of hills is too low.
bool isSurrounded(const VoxelGrid& grid, const Point3& eye) {
  constexpr double kSlope = 0.2;
  size_t open = 0;
  for (size_t i = 0; i < kDirections + kDirections / 2; ++i) {
    const Point3 direction = normalized(Standpoint::direction(static_cast<double>(i)) + Point3{0, kSlope, 0});
    open = std::isinf(grid.castRay(eye, direction)) ? open + 1 : 0;
    if (open >= kDirections / 2 - 1) return false;
  }
  return true;
}

/// Most scenes that could be in metres are, so an estimate within these limits gives way to a person's eye height.
double preferMetres(double estimate, double min, double max) {
  return estimate > min && estimate < max ? kHumanEyeHeight : estimate;
}

/// Whoever captures a place looks closest at what is about as high as the camera, so the splats are smallest there.
double outdoorEyeHeight(const VoxelGrid& grid, std::span<const Floor> floors, std::span<const Splat> by_count,
                        const Matrix3& frame) {
  const GridShape& shape = grid.shape();
  std::vector<double> sizes;
  for (const Splat& splat : by_count) sizes.push_back(splat.sortedScale()[1]);
  const double max_size = quantile(sizes, 0.5);
  std::vector<double> heights;
  for (size_t i = 0; i < by_count.size(); i += 1 + by_count.size() / 4096) {
    if (by_count[i].sortedScale()[1] > max_size) continue;
    const Point3 at = shape.inVoxels(multiply(frame, by_count[i].centre()));
    // A floor above a splat counts as far away, so that roofs are not taken for the ground.
    const auto distance = [&](const Floor& floor) {
      return std::abs(floor.x - at[0]) + std::abs(floor.z - at[2]) + 4.0 * floor.gap.bottom;
    };
    const double height = at[1] - std::ranges::min(floors, {}, distance).gap.bottom;
    if (height > 1) heights.push_back(height * shape.voxel_size);
  }
  // Where all splats are alike, the height of the tall things is all that there is to go by.
  return std::min(quantile(heights, 0.35), 0.3 * quantile(heights, 0.9));
}

/// A splat as something to look at.
struct Detail {
  Point3 centre;
  /// Colourful things count for more than grey walls.
  double interest;
};

/// Rates the view in each direction by the detail that is in sight, and by how far off the nearest things are.
void rateViews(Standpoint& point, const VoxelGrid& grid, std::span<const Detail> details, double eye_height) {
  // A view takes in this many directions on each side of its middle.
  constexpr int kHalfView = 2;
  std::array<double, kDirections> seen{};
  for (const Detail& detail : details) {
    const Point3 offset = detail.centre - point.eye;
    const double distance = length(offset);
    // A level view does not show what is steeply above or below.
    if (std::abs(offset[1]) >= 0.55 * distance) continue;
    const double before_surface = distance - 2.5 * grid.shape().voxel_size - 0.05 * distance;
    if (std::isfinite(grid.castRay(point.eye, offset * (1 / distance), before_surface))) continue;
    const double revolutions = std::atan2(offset[0], offset[2]) / (2 * std::numbers::pi) + 1;
    seen[std::lround(revolutions * kDirections) % kDirections] +=
        detail.interest * std::min(1.0, 5 * eye_height / distance) / static_cast<double>(details.size());
  }
  const double all_round = std::accumulate(seen.begin(), seen.end(), 0.0);
  const double clearance = std::min(1.0, std::ranges::min(point.depth) / (0.5 * eye_height));
  for (size_t middle = 0; middle < kDirections; ++middle) {
    double detail = 0;
    double openness = 1;
    for (int side = -kHalfView - 1; side <= kHalfView + 1; ++side) {
      const size_t i = (middle + kDirections + side) % kDirections;
      const double centrality = 1 - std::abs(side) / (kHalfView + 2.0);
      detail += centrality * seen[i];
      openness *= std::min(1.0, point.depth[i] / (eye_height * (0.5 + 1.5 * centrality)));
    }
    point.interest[middle] = std::sqrt(std::sqrt(all_round)) * detail * openness * clearance * clearance;
  }
}

size_t footprintOf(const VoxelGrid& grid) {
  size_t columns = 0;
  for (int z = 0; z < grid.shape().size[2]; ++z) {
    for (int x = 0; x < grid.shape().size[0]; ++x) columns += !grid.column(x, z).empty();
  }
  return columns;
}

/// The columns that are solid at some height and lie `margin` or more within the footprint: furniture and inner walls.
size_t countContents(const VoxelGrid& grid, int height, int margin) {
  size_t columns = 0;
  for (int z = 0; z < grid.shape().size[2]; ++z) {
    for (int x = 0; x < grid.shape().size[0]; ++x) {
      bool counts = grid.isSolid(x, height, z);
      for (int i = 0; i < 9 && counts; ++i) {
        counts = !grid.column(x + margin * (i % 3 - 1), z + margin * (i / 3 - 1)).empty();
      }
      columns += counts;
    }
  }
  return columns;
}

/// Whether floors that lie under a ceiling of this height are those of rooms, and not of a hollow in an object.
bool areRooms(const VoxelGrid& grid, std::span<const Floor> floors, double ceiling, double scene_height) {
  // A cube's mean depth is half of its height.
  constexpr double kMinWidth = 0.53;
  constexpr double kMinEmptyWidth = 0.65;
  constexpr double kMinContents = 0.003;
  // Enough for three storeys.
  constexpr double kMinShareOfHeight = 0.3;
  std::vector<double> widths;
  std::vector<double> heights;
  for (const Floor& floor : floors) {
    double width = 0;
    for (const double depth : standAt(grid, floor, kIndoorEyeHeight * ceiling).depth) {
      width += std::min(depth / ceiling, 3.0) / kDirections;
    }
    widths.push_back(width);
    heights.push_back(floor.gap.bottom);
  }
  const double width = quantile(widths, 0.5);
  const double voxels = ceiling / grid.shape().voxel_size;
  const size_t contents =
      countContents(grid, static_cast<int>(quantile(heights, 0.5) + voxels / 6), 3 + static_cast<int>(voxels / 8));
  const bool is_furnished = static_cast<double>(contents) > kMinContents * static_cast<double>(footprintOf(grid));
  // An empty room is only told from a box by its size in metres.
  const bool is_room_sized = ceiling > 2.2 && ceiling < 5 && width > kMinEmptyWidth;
  return ceiling > kMinShareOfHeight * scene_height && width > kMinWidth && (is_furnished || is_room_sized);
}

/// Whether the cameras flew over the scene. Splats are smallest where the cameras saw best. So from the air all things
/// are finest on top, and from the ground what is above a visitor's eyes is much coarser than what is below them.
bool isSeenFromAir(std::span<const Standpoint> standpoints, std::span<const Splat> by_count, const Matrix3& frame) {
  constexpr double kMaxSizeAbove = 1.3;
  if (-dot(localTrend(by_count, logSizeOf), frame[1]) < kClearTrend) return false;
  std::vector<double> above;
  std::vector<double> below;
  for (const Splat& splat : randomPick(by_count, 4096)) {
    const Point3 centre = multiply(frame, splat.centre());
    const auto distance = [&](const Standpoint& point) {
      return std::abs(point.eye[0] - centre[0]) + std::abs(point.eye[2] - centre[2]);
    };
    const bool is_above = centre[1] > std::ranges::min_element(standpoints, {}, distance)->eye[1];
    (is_above ? above : below).push_back(splat.sortedScale()[1]);
  }
  return quantile(above, 0.5) < kMaxSizeAbove * quantile(below, 0.5);
}

}  // namespace

Point3 Standpoint::direction(double index) {
  const double angle = 2 * std::numbers::pi * index / kDirections;
  return {std::sin(angle), 0, std::cos(angle)};
}

Interior findInterior(const VoxelGrid& grid, std::span<const Splat> by_count, const Matrix3& frame, bool is_forced) {
  constexpr size_t kTrials = 512;
  constexpr size_t kMaxStandpoints = 192;
  constexpr size_t kDetails = 768;
  // A smaller group of floors, as a share of the scene's footprint, is a table or a shelf.
  constexpr double kMinArea = 0.01;
  const double voxel_size = grid.shape().voxel_size;
  const auto footprint = static_cast<double>(footprintOf(grid));
  std::vector<Floor> floors = findFloors(grid);
  measureAreas(floors);
  std::erase_if(floors, [&](const Floor& floor) { return static_cast<double>(floor.area) < kMinArea * footprint; });
  const std::vector<Floor> trials = randomPick<Floor>(floors, kTrials);
  if (trials.empty()) return {};
  const double share_of_trial = static_cast<double>(floors.size()) / static_cast<double>(trials.size()) / footprint;

  const double outdoor_eye = outdoorEyeHeight(grid, trials, by_count, frame);
  std::vector<Floor> surrounded;
  std::vector<Floor> covered;
  std::vector<double> ceilings;
  for (const Floor& floor : trials) {
    const double headroom = (floor.gap.height() + 1) * voxel_size;
    const bool has_ceiling = floor.gap.top < grid.shape().size[1];
    const double eye_height = std::max(outdoor_eye, 2 * voxel_size);
    if (!isSurrounded(grid, eyeAbove(grid, floor, has_ceiling ? std::min(headroom / 2, eye_height) : eye_height)))
      continue;
    surrounded.push_back(floor);
    if (!has_ceiling) continue;
    covered.push_back(floor);
    ceilings.push_back(headroom);
  }

  // Each floor counts by the area that it is part of, so that a street outweighs the hollow houses along it.
  const auto weight_of = [](std::span<const Floor> list) {
    return std::accumulate(list.begin(), list.end(), 0.0,
                           [](double sum, const Floor& floor) { return sum + 1.0 * floor.area; });
  };
  Interior interior{.is_indoors = 2 * weight_of(covered) > weight_of(surrounded), .voxel_size = voxel_size};
  const double share = share_of_trial * static_cast<double>(surrounded.size());
  const Box bulk = boxOf(by_count, frame, 0.1);
  if (interior.is_indoors) {
    const double ceiling = quantile(ceilings, 0.6);
    interior.eye_height = preferMetres(kIndoorEyeHeight * ceiling, 1.2, 2.1);
    interior.is_place = share > 0.1 + 0.5 * interior.eye_height / bulk.longestSide() &&
                        areRooms(grid, covered, ceiling, bulk.size()[1]);
  } else {
    interior.eye_height = preferMetres(std::max(outdoor_eye, voxel_size), 0.65, 6.5);
    const double mean_area = weight_of(surrounded) / std::max(1.0, 1.0 * surrounded.size());
    std::erase_if(surrounded, [&](const Floor& floor) { return 2.0 * floor.area < mean_area; });
    // Less open ground is enough in a scene that is far larger than a visitor, which a bowl is not.
    interior.is_place = share > (interior.eye_height < 0.08 * bulk.longestSide() ? 0.08 : 0.3);
  }

  if (!interior.is_place && !is_forced) return interior;

  std::vector<Detail> details;
  for (const Splat& splat : randomPick(by_count, kDetails)) {
    const double chroma = std::ranges::max(splat.color) - std::ranges::min(splat.color);
    details.push_back({multiply(frame, splat.centre()), 1 + 12 * chroma * chroma});
  }
  for (const Floor& floor : randomPick<Floor>(surrounded, kMaxStandpoints)) {
    if (floor.gap.top < grid.shape().size[1] && floor.gap.height() * voxel_size < 1.1 * interior.eye_height) continue;
    Standpoint point = standAt(grid, floor, interior.eye_height);
    if (std::ranges::min(point.depth) < 0.15 * interior.eye_height) continue;
    rateViews(point, grid, details, interior.eye_height);
    interior.standpoints.push_back(point);
  }
  interior.is_place &= !interior.standpoints.empty();
  if (interior.is_place && !interior.is_indoors)
    interior.is_place = !isSeenFromAir(interior.standpoints, by_count, frame);
  return interior;
}

}  // namespace splatpack::survey
