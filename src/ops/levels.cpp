#include "ops/levels.hpp"

#include <algorithm>
#include <bit>

#include "ops/simplify_tasks.hpp"
#include "spatial/partition.hpp"
#include "spatial/split.hpp"

namespace splatpack {
namespace {

constexpr uint64_t kMaxBytesInMemory = 8 << 20;
constexpr double kDefaultLeafSplats = 8192;

// Generated levels halve the splat count until it is at most this. The coarsest level is then a SOG of under 100 KB.
constexpr double kFirstPictureSplats = 3000;
/// The leaves that are simplified together have about this many splats. It must not depend on the machine.
constexpr double kRegionSplats = 131'072;
/// Leaves grow beyond their default size so that there are at most this many. The first picture needs the whole index,
/// and a splat for each leaf.
constexpr double kDefaultMaxLeaves = 1024;
/// A site can have more leaves, because its first picture needs only the root of its index.
constexpr double kDefaultMaxSiteLeaves = 4096;
constexpr double kMaxLeaves = 16384;
/// A backdrop lies beyond this many radii of the subject. It is always drawn whole, so it must be small.
constexpr float kBackdropRadii = 4;
constexpr double kMaxBackdropSplats = 131'072;
/// In a large site, a backdrop of more than this would delay the first picture, so it gets levels like the rest.
constexpr double kMaxSiteEnvironmentSplats = 4096;
constexpr size_t kMinRegionsBesideBackdrop = 4;
/// At the default size, these leaves hold half a million splats. A phone draws such a site whole, so its coarser levels
/// serve only while the finest is on its way.
constexpr size_t kMaxSmallSiteLeaves = 64;

/// The depth of a binary tree whose leaves have at most `max_in_leaf` of `count`.
int depthFor(double count, double max_in_leaf) {
  int depth = 0;
  for (; count > max_in_leaf; count /= 2) ++depth;
  return depth;
}

double maxLeafSplats(const WriteOptions& options, double count) {
  if (!options.make_levels)
    return std::min<double>(options.leaf_splats.value_or(kDefaultLeafSplats), options.file_splats);
  const double max_leaves = options.is_site ? kDefaultMaxSiteLeaves : kDefaultMaxLeaves;
  const double wanted = options.leaf_splats ? *options.leaf_splats : std::max(kDefaultLeafSplats, count / max_leaves);
  return std::max(count / kMaxLeaves,
                  std::min<double>({wanted, static_cast<double>(options.file_splats), kRegionSplats}));
}

struct Ball {
  std::array<float, 3> centre{};
  float radius = kInfinity;

  bool holds(const SizedPoint& point) const { return squaredDistance(point.at, centre) <= radius * radius; }
};

/// Returns the ball that the tree covers. Splats outside it are the backdrop.
Ball findTreeBall(std::span<SizedPoint> sample, double splats_per_point) {
  const size_t drawable = moveToFront(sample, [](const SizedPoint& point) { return point.isDrawable(); });
  const Subject subject = findSubject(sample.first(drawable));
  const Ball ball{subject.centre, kBackdropRadii * subject.radius};
  const size_t outside = std::ranges::count_if(sample, [&](const SizedPoint& point) { return !ball.holds(point); });
  const bool is_small =
      outside <= sample.size() / 2 && static_cast<double>(outside) * splats_per_point <= kMaxBackdropSplats;
  return is_small ? ball : Ball{};
}

size_t regionLeavesOf(size_t leaves, uint64_t count) {
  return std::max<size_t>(1, leaves >> depthFor(static_cast<double>(count), kRegionSplats));
}

/// Reserves the last region of a tree for the backdrop. Its large splats would otherwise use up the whole splat count
/// of any leaves that were simplified with them. The subject's last two regions are merged to free that region.
struct BackdropRegion {
  Partition partition;
  /// The first leaf of the last two regions.
  size_t first;

  size_t leafOfSubject(size_t leaf) const { return leaf < first ? leaf : first + (leaf - first) / 2; }
  size_t leafOf(const Point& point) const { return first + partition.leafCount() + partition.leafOf(point); }
};

/// Stores the scene, samples all but its environment, and gives the count of each level.
Task<std::vector<uint64_t>> readLevels(Scene& scene, bool makes_levels, RowStore& store, PointSampler& sampler) {
  const RowLayout& layout = store.layout();
  std::vector<uint64_t> counts(makes_levels ? 1 : scene.inputs.size() - (scene.environment ? 1 : 0));
  while (true) {
    const bool has_more = co_await scene.next();
    if (!has_more) break;
    for (const EditBlock& block : scene.batch().blocks()) {
      const auto first = static_cast<uint32_t>(store.count());
      uint8_t* rows = co_await store.addRows(block.count);
      writeRows(block, layout, rows);
      if (scene.isInEnvironment()) continue;
      counts[makes_levels ? 0 : scene.batch().input] += block.count;
      for (uint32_t i = 0; i < block.count; ++i) sampler.add(pointOfRow(rows + i * layout.bytes(), layout, first + i));
    }
  }
  co_await store.flush();
  co_return counts;
}

/// Drops empty levels with a warning if they came from a streamed SOG. Any other empty level is an error.
Task<> dropEmptyLevels(Scene& scene, std::vector<uint64_t>& counts) {
  if (scene.count() == 0) co_await fail(scene.cannotBeEmpty("a streamed SOG"));
  for (size_t level = 0; level < counts.size(); ++level) {
    if (counts[level] > 0) continue;
    if (level == 0 || !scene.has_unfolded_levels) co_await fail(code::kInvalidData, "Level ", level, " has no splats.");
    scene.context.warn(code::kDataDropped, "Level ", level, " has no splats left, and was dropped.");
  }
  std::erase(counts, 0);
}

Task<LevelTree> sortIntoLeaves(Scene& scene, const WriteOptions& options, Progress progress) {
  // Leaves then differ in size by about a tenth, unless there are very many.
  constexpr double kSamplesForLeaf = 64;
  const auto max_count = static_cast<double>(scene.maxCount());
  const double wanted_samples = kSamplesForLeaf * max_count / maxLeafSplats(options, max_count);
  PointSampler sampler(static_cast<size_t>(std::clamp<double>(wanted_samples, 1 << 16, 1 << 20)));
  const RowLayout layout{scene.layout.sh_degree};
  RowStore unsorted(scene.context, layout, kMaxBytesInMemory);
  std::vector<uint64_t> counts = co_await readLevels(scene, options.make_levels.has_value(), unsorted, sampler);
  co_await dropEmptyLevels(scene, counts);
  std::vector<uint64_t> level_ends;
  for (const uint64_t count : counts) level_ends.push_back(count + (level_ends.empty() ? 0 : level_ends.back()));

  std::span<SizedPoint> sample = sampler.points();
  const auto sample_size = static_cast<double>(sample.size());
  const bool finds_backdrop = options.make_levels && options.finds_environment && !scene.environment;
  const Ball ball = finds_backdrop ? findTreeBall(sample, static_cast<double>(counts[0]) / sample_size) : Ball{};
  const size_t inside = moveToFront(sample, [&](const SizedPoint& point) { return ball.holds(point); });
  const std::span<SizedPoint> outside = sample.subspan(inside);
  sample = sample.first(inside);
  const double largest =
      static_cast<double>(std::ranges::max(counts)) * static_cast<double>(sample.size()) / sample_size;
  const Partition partition(sample, depthFor(largest, maxLeafSplats(options, largest)));

  const size_t leaves = partition.leafCount();
  const size_t region_leaves = regionLeavesOf(leaves, counts[0]);
  const double backdrop_splats = static_cast<double>(counts[0]) * static_cast<double>(outside.size()) / sample_size;
  std::optional<BackdropRegion> backdrop;
  if (options.is_site && backdrop_splats > kMaxSiteEnvironmentSplats &&
      leaves >= kMinRegionsBesideBackdrop * region_leaves) {
    backdrop = {Partition(outside, std::countr_zero(region_leaves)), leaves - 2 * region_leaves};
  }
  const size_t environment_bin = counts.size() * leaves;
  size_t level = 0;
  const auto bin_of = [&](uint64_t index, const uint8_t* row) {
    if (level < counts.size() && index == level_ends[level]) ++level;
    const SizedPoint point{load<std::array<float, 3>>(row), 0, static_cast<uint32_t>(index)};
    if (level == counts.size()) return environment_bin;
    if (!ball.holds(point)) return backdrop ? backdrop->leafOf({point.at, point.id}) : environment_bin;
    const size_t leaf = partition.leafOf({point.at, point.id});
    return level * leaves + (backdrop ? backdrop->leafOfSubject(leaf) : leaf);
  };
  LevelTree tree{unsorted.emptyCopy()};
  std::vector<Extents> bins = co_await unsorted.sortIntoBins(environment_bin + 1, bin_of, tree.store, progress);
  tree.levels.resize(counts.size());
  for (size_t bin = 0; bin < environment_bin; ++bin) tree.levels[bin / leaves].push_back(std::move(bins[bin]));
  tree.environment = std::move(bins.back());
  co_return tree;
}

/// Makes the coarser levels of a tree that has only its finest, region by region.
Task<> addCoarserLevels(Context& context, LevelTree& tree, CellArguments halving, Progress progress) {
  const size_t leaves = tree.levels[0].size();
  const uint64_t count = tree.countAt(0);
  halving.steps =
      depthFor(static_cast<double>(count), std::max(kFirstPictureSplats, 2.0 * static_cast<double>(leaves)));
  if (halving.steps == 0) co_return;
  tree.levels.resize(1 + halving.steps, std::vector<Extents>(leaves));
  const size_t region_leaves = regionLeavesOf(leaves, count);

  const auto start = [&](size_t region) -> Task<Blobs> {
    Extents extents;
    std::vector<uint32_t> leaf_counts;
    for (const Extents& leaf : std::span(tree.levels[0]).subspan(region * region_leaves, region_leaves)) {
      extents.insert(extents.end(), leaf.begin(), leaf.end());
      leaf_counts.push_back(static_cast<uint32_t>(countIn(leaf)));
    }
    if (extents.empty()) co_return Blobs();
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments = co_await context.message(halving);
      co_await context.append(arguments, asBytes(std::span(leaf_counts)));
      moveAll(co_await tree.store.copyPages(extents, halving.layout), arguments);
      co_return arguments;
    };
    Blobs results = co_await context.run("simplify.halve", progress.part(countIn(extents), count), make_arguments);
    // Store the results at once, so that a region that finishes early waits on disk. The output does not depend on the
    // order of the rows in the store.
    Buffer<uint32_t> counts;
    co_await readAll(takeFirst(results, 1), counts);
    uint64_t first = tree.store.count();
    for (size_t i = 0; i < counts.size(); first += counts[i++]) {
      tree.levels[1 + i / region_leaves][region * region_leaves + i % region_leaves].push_back({first, counts[i]});
    }
    co_await tree.store.addPages(std::move(results));
    co_return Blobs();
  };
  const auto finish = [](size_t /*region*/, Blobs /*results*/) -> Task<> { co_return; };
  co_await context.forEach(leaves / region_leaves, start, finish);
}

/// Drops the level of half the splats and every second one after it, but not the coarsest. Those that are left add a
/// third to the finest, where all would double it.
void dropAlternateLevels(LevelTree& tree) {
  std::vector<std::vector<Extents>> kept;
  for (size_t level = 0; level < tree.levels.size(); ++level) {
    if (level % 2 == 0 || level + 1 == tree.levels.size()) kept.push_back(std::move(tree.levels[level]));
  }
  tree.levels = std::move(kept);
}

}  // namespace

uint64_t LevelTree::countAt(size_t level) const {
  uint64_t count = 0;
  for (const Extents& leaf : levels[level]) count += countIn(leaf);
  return count;
}

Task<LevelTree> buildLevelTree(Scene& scene, const WriteOptions& options, size_t workers, Progress progress) {
  const std::optional<MergeOptions>& merging = options.make_levels;
  if (merging) scene.context.useWorkers("simplify", workers);
  const double sorting_share = !merging ? 1 : merging->quality == Quality::kBest ? 0.005 : 0.12;
  LevelTree tree = co_await sortIntoLeaves(scene, options, progress.part(sorting_share));
  if (merging) {
    const CellArguments halving{tree.store.layout(), 1, scene.traits.antialiased, *merging};
    co_await addCoarserLevels(scene.context, tree, halving, progress.part(1 - sorting_share));
    if (options.is_site && tree.levels[0].size() <= kMaxSmallSiteLeaves) dropAlternateLevels(tree);
  }
  co_return tree;
}

}  // namespace splatpack
