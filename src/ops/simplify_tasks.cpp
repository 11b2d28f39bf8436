#include "ops/simplify_tasks.hpp"

#include <algorithm>
#include <cmath>

#include "ops/rate_tasks.hpp"
#include "ops/survey.hpp"
#include "simplify/cells.hpp"
#include "simplify/contrast.hpp"
#include "simplify/exposure.hpp"
#include "simplify/floaters.hpp"
#include "simplify/haze.hpp"
#include "simplify/refit.hpp"

namespace splatpack {
namespace {

using raster::SplatTable;
using simplifier::Merge;
using simplifier::MergedCell;

Task<Blobs> findFloaters(Context& context, Blobs arguments, Progress progress) {
  const float strength = co_await takeValue<float>(arguments);
  Buffer<SizedPoint> points;
  co_await readAll(std::move(arguments), points);
  simplifier::FloaterFinder finder;
  co_await finder.begin(points.span(), strength);
  for (size_t left = points.size(); left > 0; left = finder.step()) {
    progress.set(points.size() - left, points.size());
    co_await context.host.pause();
  }
  const std::span<const SizedPoint> floaters = co_await finder.finish();
  Buffer<uint32_t> ids;
  co_await ids.allocate(floaters.size());
  std::ranges::transform(floaters, ids.data(), &SizedPoint::id);
  std::ranges::sort(ids.span());
  Blobs results;
  co_await context.append(results, asBytes(ids.span()));
  co_return results;
}

Task<Blobs> findHaze(Context& context, Blobs arguments, Progress progress) {
  const HazeArguments given = co_await takeValue<HazeArguments>(arguments);
  RowStore rows(context, given.layout);
  co_await rows.addPages(std::move(arguments));
  const SplatTable splats = co_await rows.takeTable();
  simplifier::HazeFinder finder;
  co_await finder.begin(splats, {given.axes.begin(), given.axes.end()}, given.strength);
  for (size_t view = 0; view < finder.viewCount(); ++view) {
    progress.set(view, finder.viewCount());
    co_await context.host.pause();
    co_await finder.measure(view);
  }
  const std::vector<uint32_t> ids = finder.finish();
  Blobs results;
  co_await context.append(results, asBytes(std::span(ids)));
  co_return results;
}

Task<Blobs> findViewpoints(Context& context, Blobs arguments, Progress /*progress*/) {
  const auto axes = co_await takeValue<std::array<char, 3>>(arguments);
  const survey::Sample sample = co_await takeSample(arguments);
  co_return co_await context.message(simplifier::findViewpoints(sample, {axes.begin(), axes.end()}));
}

Task<Blobs> cut(Context& context, Blobs arguments, Progress /*progress*/) {
  const CutArguments given = co_await takeValue<CutArguments>(arguments);
  Buffer<SizedPoint> points;
  co_await readAll(std::move(arguments), points);
  const std::vector<simplifier::Cell> cells = simplifier::cutIntoCells(points.span(), given.max_cell_splats);
  Buffer<uint32_t> cell_of;
  co_await cell_of.allocate(given.splat_count);
  std::ranges::fill(cell_of.span(), kNoCell);
  for (uint32_t i = 0, cell = 0; i < points.size(); ++i) {
    while (i == cells[cell].end) ++cell;
    cell_of[points[i].id] = cell;
  }
  Blobs results;
  co_await context.append(results, asBytes(std::span(cells)));
  co_await context.append(results, asBytes(cell_of.span()));
  co_return results;
}

/// A plan that reduces a cell to any count. To remove k splats, perform the first k merges.
struct MergePlan {
  Buffer<Merge> merges;
  /// How well each splat can be seen.
  Buffer<float> exposure;
};

/// `leaf_counts` divides the splats into consecutive leaves. Merges between different leaves are planned last.
Task<MergePlan> planMerges(Context& context, const SplatTable& splats, const CellArguments& cell,
                           std::span<const uint32_t> leaf_counts, Progress progress) {
  MergePlan plan;
  co_await plan.exposure.allocate(splats.count());
  co_await simplifier::measureExposure(splats, cell.viewpoints, cell.unit, cell.antialiased, cell.options.quality,
                                       plan.exposure.span());
  simplifier::MergePlanner planner;
  co_await planner.begin(splats, plan.exposure.span(), cell.unit);
  if (plansForCloseViews(cell.viewpoints, cell.options)) {
    Buffer<float> contrast;
    co_await contrast.allocate(splats.count());
    co_await context.host.pause();
    co_await simplifier::measureContrast(splats, cell.antialiased, contrast.span());
    co_await planner.suitCloseViews(splats, contrast.span());
  }
  for (const uint32_t count : leaf_counts) planner.addLeaf(count);
  for (size_t left = splats.count(); left > 1; left = planner.step()) {
    progress.set(splats.count() - left, splats.count());
    co_await context.host.pause();
  }
  co_await plan.merges.allocate(planner.merges().size());
  std::ranges::copy(planner.merges(), plan.merges.data());
  progress.set(1.0);
  co_return plan;
}

/// Makes the first `count` merges of a plan and, for the best quality, refits the result.
Task<MergedCell> makeMerges(Context& context, const SplatTable& splats, const MergePlan& plan, size_t count,
                            const CellArguments& cell, Progress progress) {
  const float max_opacity = cell.options.max_opacity;
  MergedCell merged;
  co_await simplifier::mergeSplats(splats, plan.exposure.span(), plan.merges.span().first(count), cell.unit,
                                   max_opacity, merged);
  if (cell.options.quality == Quality::kBest && count > 0) {
    const auto refit = std::make_unique<simplifier::Refit>();
    co_await refit->begin(splats, merged, cell.viewpoints, cell.antialiased, max_opacity);
    for (uint32_t step = 0; step < refit->stepCount(); ++step) {
      progress.set(step, refit->stepCount());
      co_await context.host.pause();
      co_await refit->step();
    }
    if (&refit->result() != &merged.splats) co_await merged.splats.copyFrom(refit->result());
  }
  progress.set(1.0);
  co_return merged;
}

Task<Blobs> plan(Context& context, Blobs arguments, Progress progress) {
  const CellArguments cell = co_await takeValue<CellArguments>(arguments);
  RowStore rows(context, cell.layout);
  co_await rows.addPages(std::move(arguments));
  const SplatTable splats = co_await rows.takeTable();
  const MergePlan made = co_await planMerges(context, splats, cell, std::span<const uint32_t>(), progress);
  Blobs results;
  co_await context.append(results, asBytes(made.merges.span()));
  co_await context.append(results, asBytes(made.exposure.span()));
  co_return results;
}

Task<Blobs> merge(Context& context, Blobs arguments, Progress progress) {
  const CellArguments cell = co_await takeValue<CellArguments>(arguments);
  MergePlan given;
  co_await readAll(takeFirst(arguments, 1), given.merges);
  co_await readAll(takeFirst(arguments, 1), given.exposure);
  RowStore rows(context, cell.layout);
  co_await rows.addPages(std::move(arguments));

  // A table stores linear scales and no extra columns. So keep the exact log scales and the extra columns separately.
  constexpr size_t kScaleOffset = raster::field::kScale * sizeof(float);
  constexpr size_t kScaleBytes = 3 * sizeof(float);
  const size_t stride = cell.layout.bytes();
  const size_t extra_bytes = cell.layout.extraBytes();
  Buffer<uint8_t> kept;
  co_await kept.allocate(rows.count() * (kScaleBytes + extra_bytes));
  const auto kept_of = [&](uint64_t splat) { return kept.data() + splat * (kScaleBytes + extra_bytes); };
  co_await rows.scan(Batch::kCapacity, Progress(), [&](uint64_t first, size_t count, const uint8_t* row) {
    for (size_t i = 0; i < count; ++i, row += stride) {
      std::memcpy(kept_of(first + i), row + kScaleOffset, kScaleBytes);
      std::copy_n(row + stride - extra_bytes, extra_bytes, kept_of(first + i) + kScaleBytes);
    }
    return Status();
  });

  const SplatTable splats = co_await rows.takeTable();
  const MergedCell merged = co_await makeMerges(context, splats, given, cell.steps, cell, progress);
  RowStore result(context, cell.layout);
  co_await result.add(merged.splats, [&](size_t splat, uint8_t* row) {
    const uint32_t member = merged.heaviest[splat];
    bool is_same_size = true;
    for (size_t i = raster::field::kScale; i < raster::field::kColor; ++i) {
      is_same_size &= merged.splats.at(splat, i) == splats.at(member, i);
    }
    if (is_same_size) std::memcpy(row + kScaleOffset, kept_of(member), kScaleBytes);
    std::copy_n(kept_of(member) + kScaleBytes, extra_bytes, row + stride - extra_bytes);
  });
  co_return co_await result.takePages();
}

/// How many splats each leaf has after merges that join no two leaves.
std::vector<uint32_t> countsAfter(const MergedCell& merged, std::span<const uint32_t> leaf_counts) {
  std::vector<uint32_t> counts;
  size_t end = 0;
  size_t merged_end = 0;
  for (const uint32_t count : leaf_counts) {
    end += count;
    const size_t next = end < merged.owners.size() ? merged.owners[end] : merged.splats.count();
    counts.push_back(static_cast<uint32_t>(next - std::exchange(merged_end, next)));
  }
  return counts;
}

Result<float> findUnit(const SplatTable& splats) {
  Buffer<SizedPoint> storage;
  const Result<std::span<SizedPoint>> points = splats.visiblePoints(storage);
  SPLATPACK_TRY(points);
  return points->empty() ? 1.0F : simplifier::cutIntoCells(*points, points->size())[0].unit;
}

/// Makes levels with a half of a region's splats, a quarter, and so on. No merge joins two leaves, so every splat stays
/// in its leaf.
Task<Blobs> halve(Context& context, Blobs arguments, Progress progress) {
  // One plan gives this many levels. The last of them is the input of the next plan, so each plan is cheaper than the
  // one before.
  constexpr size_t kLevelsForPlan = 2;
  CellArguments cell = co_await takeValue<CellArguments>(arguments);
  Buffer<uint32_t> finest_counts;
  co_await readAll(takeFirst(arguments, 1), finest_counts);
  RowStore rows(context, cell.layout);
  co_await rows.addPages(std::move(arguments));
  SplatTable source = co_await rows.takeTable();
  const size_t finest_count = source.count();
  cell.unit = co_await findUnit(source);

  const double planning_share = cell.options.quality == Quality::kBest ? 0.12 : 0.85;
  std::vector<uint32_t> source_counts(finest_counts.data(), finest_counts.data() + finest_counts.size());
  std::vector<uint32_t> all_counts;
  RowStore levels(context, cell.layout);
  for (size_t level = 0; level < cell.steps;) {
    const Progress round = progress.part(0.75 * std::exp2(-static_cast<double>(level)));
    const MergePlan made = co_await planMerges(context, source, cell, source_counts, round.part(planning_share));
    const auto is_within_leaf = [](const Merge& one) { return one.cost < simplifier::kCostAcrossLeaves; };
    const size_t max_merges =
        std::ranges::partition_point(made.merges.span(), is_within_leaf) - made.merges.span().begin();
    MergedCell merged;
    for (size_t i = 0; i < kLevelsForPlan && level < cell.steps; ++i) {
      const size_t wanted = ((finest_count - 1) >> ++level) + 1;
      const Progress part = round.part((1 - planning_share) / kLevelsForPlan);
      merged = {};
      merged = co_await makeMerges(context, source, made, std::min(max_merges, source.count() - wanted), cell, part);
      std::ranges::copy(countsAfter(merged, source_counts), std::back_inserter(all_counts));
      co_await levels.add(merged.splats);
    }
    source_counts = countsAfter(merged, source_counts);
    source = std::move(merged.splats);
  }
  Blobs results;
  co_await context.append(results, asBytes(std::span(all_counts)));
  moveAll(co_await levels.takePages(), results);
  co_return results;
}

}  // namespace

TaskTable simplifyTasks() {
  static constexpr TaskEntry kTasks[] = {{"simplify.findFloaters", findFloaters},
                                         {"simplify.findHaze", findHaze},
                                         {"simplify.findViewpoints", findViewpoints},
                                         {"simplify.cut", cut},
                                         {"simplify.plan", plan},
                                         {"simplify.merge", merge},
                                         {"simplify.halve", halve},
                                         {"simplify.chooseViews", chooseViewsTask},
                                         {"simplify.weighInViews", weighInViewsTask},
                                         {"simplify.weighCell", weighCellTask},
                                         {"simplify.refitInViews", refitInViewsTask},
                                         {"simplify.draw", drawTask}};
  return kTasks;
}

}  // namespace splatpack
