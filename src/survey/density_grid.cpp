#include "survey/density_grid.hpp"

#include <utility>

namespace splatpack::survey {
namespace {

constexpr size_t kMaxBlocks = 450'000;
/// A voxel of this optical depth stops a third of the light.
constexpr float kSolidDepth = 0.4F;
/// A splat is spread over a lattice of points that are this many voxels apart, and reach this many standard deviations.
constexpr double kLatticeStep = 0.7;
constexpr double kLatticeReach = 2;
/// The most steps from the centre along an axis, and the most points. A larger splat is sky or haze, and is left out.
constexpr int kMaxSteps = 64;
constexpr int kMaxLatticePoints = 40'000;

/// Blocks in order of their keys are in columns, each from the bottom up.
uint64_t keyOf(uint64_t x, uint64_t y, uint64_t z) { return z << 32 | x << 16 | y; }
std::array<int, 3> blockOf(uint64_t key) {
  return {static_cast<int>(key >> 16 & 0xFFFF), static_cast<int>(key & 0xFFFF), static_cast<int>(key >> 32)};
}

/// The weights of a Gaussian at the lattice's points along one axis. They add up to 1.
struct Profile {
  int steps = 0;
  std::array<double, kMaxSteps + 1> weights;

  /// `deviation` is in voxels.
  explicit Profile(double deviation) {
    steps = static_cast<int>(std::min<double>(kMaxSteps, kLatticeReach * deviation / kLatticeStep));
    weights[0] = 1;
    double sum = 1;
    for (int i = 1; i <= steps; ++i) {
      weights[i] = std::exp(-0.5 * (i * kLatticeStep / deviation) * (i * kLatticeStep / deviation));
      sum += 2 * weights[i];
    }
    for (int i = 0; i <= steps; ++i) weights[i] /= sum;
  }

  int count() const { return 2 * steps + 1; }
  double at(int step) const { return weights[std::abs(step)]; }
};

/// Whether a run is a speck: at most two voxels, with nothing solid beside it.
bool isSpeck(const VoxelGrid& grid, int x, int z, const VoxelRun& run) {
  if (run.height() > 2) return false;
  int touching = 0;
  for (int i = 0; i < 9; ++i) {
    for (const VoxelRun& other : grid.column(x + i % 3 - 1, z + i / 3 - 1)) {
      touching += other.bottom <= run.top && other.top >= run.bottom;
    }
  }
  return touching == 1;
}

VoxelGrid withoutSpecks(const VoxelGrid& grid) {
  VoxelGrid cleared(grid.shape());
  std::vector<VoxelRun> runs;
  for (int z = 0; z < grid.shape().size[2]; ++z) {
    for (int x = 0; x < grid.shape().size[0]; ++x) {
      runs.clear();
      for (const VoxelRun& run : grid.column(x, z)) {
        if (!isSpeck(grid, x, z, run)) runs.push_back(run);
      }
      cleared.setColumn(x, z, runs);
    }
  }
  return cleared;
}

}  // namespace

void DensityGrid::deposit(const Point3& at, double depth) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (at[axis] < 0 || at[axis] >= shape_.size[axis]) return;
  }
  const auto x = static_cast<uint32_t>(at[0]);
  const auto y = static_cast<uint32_t>(at[1]);
  const auto z = static_cast<uint32_t>(at[2]);
  const uint64_t key = keyOf(x / kSide, y / kSide, z / kSide);
  if (std::exchange(last_key_, key) != key) last_block_ = &blocks_[key];
  (*last_block_)[x % kSide + kSide * (y % kSide + kSide * (z % kSide))] += static_cast<float>(depth);
}

void DensityGrid::add(const Splat& splat) {
  while (blocks_.size() > kMaxBlocks) coarsen();
  const double per_voxel = 1 / shape_.voxel_size;
  const Point3 centre = shape_.inVoxels(multiply(frame_, splat.centre()));
  const double depth = splat.weight * splat.coverage() * per_voxel * per_voxel;
  const std::array<float, 3> sorted = splat.sortedScale();
  const double reach = kLatticeReach * sorted[2] * per_voxel;
  if (reach < kLatticeStep) return deposit(centre, depth);
  if (!Box{{}, shape_.inVoxels(shape_.bounds().max)}.grown(reach).contains(centre)) return;
  if (kLatticeReach * sorted[1] * per_voxel > kMaxSteps * kLatticeStep) return;

  const Profile first(splat.scale[0] * per_voxel);
  const Profile second(splat.scale[1] * per_voxel);
  const Profile third(splat.scale[2] * per_voxel);
  if (first.count() * second.count() * third.count() > kMaxLatticePoints) return;
  // A thick splat's core is as solid as a thin one's, though its depth is shared among several voxels.
  const double thickness = std::max(1.0, sorted[0] * per_voxel);
  const Matrix3 steps = multiply(splat.axes(), transposed(frame_));
  for (int i = -first.steps; i <= first.steps; ++i) {
    for (int j = -second.steps; j <= second.steps; ++j) {
      const Point3 row = centre + (steps[0] * i + steps[1] * j) * kLatticeStep;
      const double row_depth = depth * thickness * first.at(i) * second.at(j);
      for (int k = -third.steps; k <= third.steps; ++k) {
        deposit(row + steps[2] * (k * kLatticeStep), row_depth * third.at(k));
      }
    }
  }
}

void DensityGrid::add(const Block& block) {
  for (size_t i = 0; i < block.count; ++i) {
    if (const Splat splat = Splat::of(block, i); splat.isVisible()) add(splat);
  }
}

void DensityGrid::coarsen() {
  const std::unordered_map<uint64_t, VoxelBlock> fine = std::exchange(blocks_, {});
  last_key_ = UINT64_MAX;
  shape_ = GridShape::covering(shape_.bounds(), 2 * shape_.voxel_size);
  // Each coarse voxel lies within one fine block, so the order of the blocks does not change its sum.
  for (const auto& [key, block] : fine) {
    const auto [x, y, z] = blockOf(key);
    for (int i = 0; i < kSide * kSide * kSide; ++i) {
      const std::array<int, 3> voxel{kSide * x + i % kSide, kSide * y + i / kSide % kSide,
                                     kSide * z + i / kSide / kSide};
      deposit(Point3{voxel[0] + 0.5, voxel[1] + 0.5, voxel[2] + 0.5} * 0.5, block[i] / 4);
    }
  }
}

VoxelGrid DensityGrid::solidVoxels() const {
  std::vector<std::pair<uint64_t, const VoxelBlock*>> sorted;
  for (const auto& [key, block] : blocks_) sorted.emplace_back(key, &block);
  std::ranges::sort(sorted, {}, &std::pair<uint64_t, const VoxelBlock*>::first);

  VoxelGrid grid(shape_);
  std::array<std::vector<VoxelRun>, size_t{kSide} * kSide> columns;
  for (size_t n = 0; n < sorted.size(); ++n) {
    const auto [x, y, z] = blockOf(sorted[n].first);
    for (int i = 0; i < kSide * kSide * kSide; ++i) {
      if ((*sorted[n].second)[i] < kSolidDepth) continue;
      std::vector<VoxelRun>& runs = columns[i % kSide + i / kSide / kSide * kSide];
      const int height = kSide * y + i / kSide % kSide;
      if (runs.empty() || runs.back().top != height) runs.push_back(VoxelRun::of(height, height));
      ++runs.back().top;
    }
    const bool ends_column = n + 1 == sorted.size() || sorted[n + 1].first >> 16 != sorted[n].first >> 16;
    for (int i = 0; ends_column && i < kSide * kSide; ++i) {
      grid.setColumn(kSide * x + i % kSide, kSide * z + i / kSide, columns[i]);
      columns[i].clear();
    }
  }
  return withoutSpecks(grid);
}

}  // namespace splatpack::survey
