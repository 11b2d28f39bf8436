#include "lod/occupancy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/simd_math.hpp"

namespace splatpack::lod {
namespace {

/// A grid that was made from this many splats is final. A level with more splats is sampled down to this count.
constexpr uint32_t kEnoughSplats = 4096;
constexpr uint32_t kMinCells = 64;
constexpr uint32_t kMaxCells = 4096;
constexpr uint32_t kCellsPerSplat = 8;
/// The total number of cells in a scene's grids. It is exceeded only if each grid is already down to `kMinCells`.
constexpr uint32_t kSceneCells = 1 << 23;
/// A grid extends at most this many standard deviations from the mean of its splats' centres.
constexpr float kReach = 3;
/// A large disc is spread over a lattice with up to `kMaxLattice` points on a side. The side is `kLatticeRadii` radii
/// long.
constexpr float kMaxLattice = 8;
constexpr float kLatticeRadii = 3;

/// Returns the coordinate axis with this index, rotated by the unit quaternion `q`.
Float3 axisOf(const std::array<float, 4>& q, size_t axis) {
  const size_t next = (axis + 1) % 3;
  const size_t last = (axis + 2) % 3;
  Float3 rotated{};
  rotated[axis] = 1 - 2 * (q[next] * q[next] + q[last] * q[last]);
  rotated[next] = 2 * (q[axis] * q[next] + q[3] * q[last]);
  rotated[last] = 2 * (q[axis] * q[last] - q[3] * q[next]);
  return rotated;
}

}  // namespace

Status Occupancy::allocate(uint32_t leaves) {
  SPLATPACK_TRY(grid_of_.allocate(leaves));
  SPLATPACK_TRY(boxes_.allocate((uint64_t{leaves} + 3) / 4));
  SPLATPACK_TRY(discs_.allocate(kEnoughSplats));
  return depths_.allocate(kMaxCells);
}

void Occupancy::forget(uint32_t leaf) {
  const uint32_t place = grid_of_[leaf];
  if (place == 0) return;
  grid_of_[grids_.back().leaf] = place;
  grid_of_[leaf] = 0;
  std::swap(grids_[place - 1], grids_.back());
  grids_.pop_back();
  ++revision_;
}

bool Occupancy::begin(uint32_t leaf, uint32_t splats) {
  const uint32_t known = grid_of_[leaf] == 0 ? 0 : grids_[grid_of_[leaf] - 1].splats;
  if (known >= kEnoughSplats || splats <= 2 * known) return false;
  leaf_ = leaf;
  splats_ = splats;
  stride_ = (splats - 1) / kEnoughSplats + 1;
  seen_ = disc_count_ = 0;
  return true;
}

void Occupancy::add(const Block& block) {
  for (size_t i = 0; i < block.count && disc_count_ < discs_.size(); ++i) {
    if (seen_++ % stride_ != 0) continue;
    std::array<float, 4> scales{};
    exp(Float4(block.log_scale[0][i], block.log_scale[1][i], block.log_scale[2][i], 0)).store(scales.data());
    const auto thinnest = static_cast<size_t>(std::min_element(scales.begin(), scales.begin() + 3) - scales.begin());
    const std::array rotation{block.rotation[0][i], block.rotation[1][i], block.rotation[2][i], block.rotation[3][i]};
    Disc& disc = discs_[disc_count_++];
    disc.centre = {block.position[0][i], block.position[1][i], block.position[2][i]};
    disc.area = 2 * std::numbers::pi_v<float> * block.opacity[i] * static_cast<float>(stride_);
    for (size_t k = 0; k < 2; ++k) {
      const size_t axis = (thinnest + 1 + k) % 3;
      disc.axes[k] = axisOf(rotation, axis);
      disc.radii[k] = scales[axis];
      disc.area *= scales[axis];
    }
  }
}

/// Sets a grid's position and size. Returns false if the splats' extent is too small or too large for a float.
bool Occupancy::fit(Grid& grid) const {
  const auto discs = discs_.span().first(disc_count_);
  const auto count = static_cast<double>(discs.size());
  double radii = 0;
  for (const Disc& disc : discs) radii += disc.radii[0] + disc.radii[1];
  const auto margin = static_cast<float>(radii / count);

  Float3 middle{};
  Float3 sides{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const float base = discs[0].centre[axis];
    double sum = 0;
    double squares = 0;
    float low = 0;
    float high = 0;
    for (const Disc& disc : discs) {
      const float offset = disc.centre[axis] - base;
      sum += offset;
      squares += double{offset} * offset;
      low = std::min(low, offset);
      high = std::max(high, offset);
    }
    const double mean = sum / count;
    const double reach = kReach * std::sqrt(std::max(0.0, squares / count - mean * mean));
    low = static_cast<float>(std::max<double>(low, mean - reach));
    high = static_cast<float>(std::min<double>(high, mean + reach));
    middle[axis] = base + (low + high) / 2;
    sides[axis] = high - low + margin;
    if (!(sides[axis] > 1e-15F && sides[axis] < 1e15F)) return false;
  }

  const uint32_t share = std::min<uint32_t>(kSceneCells / grid_of_.size(), kCellsPerSplat * disc_count_);
  const auto max_cells = static_cast<int>(std::clamp(share, kMinCells, kMaxCells));
  // Start with 64 cells along the longest side, and enlarge the cells until there are few enough.
  for (grid.cell_size = std::ranges::max(sides) / 64;; grid.cell_size *= 1.125F) {
    for (size_t axis = 0; axis < 3; ++axis) grid.size[axis] = 1 + static_cast<int>(sides[axis] / grid.cell_size);
    if (grid.size[0] * grid.size[1] * grid.size[2] <= max_cells) break;
  }
  for (size_t axis = 0; axis < 3; ++axis) grid.corner[axis] = middle[axis] - grid.halfSide(axis);
  return true;
}

/// Adds a disc's area to the cells that it lies in.
void Occupancy::deposit(const Grid& grid, const Disc& disc) {
  const float per_unit = 1 / grid.cell_size;
  std::array<int, 2> points{};
  for (size_t k = 0; k < 2; ++k) {
    points[k] = 1 + static_cast<int>(std::min(kMaxLattice - 1, kLatticeRadii * disc.radii[k] * per_unit));
  }
  const auto offset = [&](size_t k, int point) {
    return ((static_cast<float>(point) + 0.5F) / static_cast<float>(points[k]) - 0.5F) * kLatticeRadii * disc.radii[k];
  };
  const float depth = disc.area * per_unit * per_unit / static_cast<float>(points[0] * points[1]);
  for (int point = 0; point < points[0] * points[1]; ++point) {
    const float u = offset(0, point % points[0]);
    const float v = offset(1, point / points[0]);
    int cell = 0;
    for (size_t axis = 3; axis-- > 0 && cell >= 0;) {
      const float at =
          (disc.centre[axis] - grid.corner[axis] + u * disc.axes[0][axis] + v * disc.axes[1][axis]) * per_unit;
      cell = at >= 0 && at < static_cast<float>(grid.size[axis]) ? cell * grid.size[axis] + static_cast<int>(at) : -1;
    }
    if (cell >= 0) depths_[cell] += depth;
  }
}

void Occupancy::finish() {
  Grid grid;
  grid.leaf = leaf_;
  grid.splats = splats_;
  // Without a grid, a leaf hides nothing and counts as fully seen, so a failure here needs no report.
  if (disc_count_ == 0 || !fit(grid)) return;
  if (!grid.cells.allocate(static_cast<uint64_t>(grid.size[0]) * grid.size[1] * grid.size[2])) return;

  std::ranges::fill(depths_.span().first(grid.cells.size()), 0.0F);
  for (const Disc& disc : discs_.span().first(disc_count_)) deposit(grid, disc);
  float covered = 0;
  for (size_t i = 0; i < grid.cells.size(); ++i) {
    grid.cells[i] = static_cast<uint8_t>(std::min(255.0F, depths_[i] * Grid::kUnitDepth + 0.5F));
    covered += std::min(1.0F, depths_[i]);
  }
  grid.surface_side = std::sqrt(covered) * grid.cell_size;

  Boxes& boxes = boxes_[leaf_ / 4];
  for (size_t axis = 0; axis < 3; ++axis) {
    boxes.half[axis][leaf_ % 4] = grid.halfSide(axis);
    boxes.centre[axis][leaf_ % 4] = grid.corner[axis] + grid.halfSide(axis);
  }
  boxes.diagonal[leaf_ % 4] = 2 * grid.surface_side;
  if (grid_of_[leaf_] == 0) {
    grids_.emplace_back();
    grid_of_[leaf_] = grids_.size();
  }
  grids_[grid_of_[leaf_] - 1] = std::move(grid);
  ++revision_;
}

}  // namespace splatpack::lod
