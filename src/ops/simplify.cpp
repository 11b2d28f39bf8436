#include "ops/simplify.hpp"

#include <cmath>
#include <numeric>

#include "ops/simplify_tasks.hpp"
#include "ops/survey.hpp"
#include "simplify/cells.hpp"
#include "simplify/merge_plan.hpp"

namespace splatpack {
namespace {

using simplifier::Merge;

/// Larger cells have fewer seams, and smaller ones keep more cores busy. It must not depend on the machine.
constexpr size_t kCellSplats = 131'072;

/// For one quality: its progress weight, the fractions of its time that each stage takes, and the splat count from
/// which workers pay off.
struct QualityCosts {
  double weight, cut, plan, merge;
  uint64_t min_for_workers;
};
constexpr QualityCosts kFastCosts{6, 0.05, 0.8, 0.15, kCellSplats};
constexpr QualityCosts kBestCosts{90, 0.005, 0.25, 0.745, 5000};

/// Counts, for each plan, the merges that cost less than a threshold. Costs are never negative, so their bits can be
/// compared as integers.
Result<std::vector<uint64_t>> countCheaper(const std::vector<Blobs>& plans, uint32_t threshold_bits) {
  std::vector<uint64_t> counts;
  for (const Blobs& plan : plans) {
    size_t low = 0;
    for (size_t high = plan[0]->size() / sizeof(Merge); low < high;) {
      const size_t middle = (low + high) / 2;
      uint32_t bits = 0;
      SPLATPACK_TRY(plan[0]->read(middle * sizeof(Merge) + offsetof(Merge, cost), asBytes(std::span(&bits, 1))));
      (bits < threshold_bits ? low : high) = middle + (bits < threshold_bits);
    }
    counts.push_back(low);
  }
  return counts;
}

uint64_t sumOf(const std::vector<uint64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

/// Returns how many merges each plan should perform, so that the total is `wanted`, or all merges if there are fewer.
/// It bisects for one cost threshold that applies to all plans.
Task<std::vector<uint64_t>> shareMerges(const std::vector<Blobs>& plans, uint64_t wanted) {
  uint32_t low = 0;
  auto high = std::bit_cast<uint32_t>(kInfinity);
  while (high - low > 1) {
    const uint32_t middle = low + (high - low) / 2;
    const std::vector<uint64_t> counts = co_await countCheaper(plans, middle);
    (sumOf(counts) <= wanted ? low : high) = middle;
  }
  // Merges that cost exactly the threshold are shared in proportion: a scene that was made on a grid has many.
  std::vector<uint64_t> counts = co_await countCheaper(plans, low);
  const std::vector<uint64_t> with_ties = co_await countCheaper(plans, high);
  uint64_t ties_left = sumOf(with_ties) - sumOf(counts);
  uint64_t left = std::min(wanted - sumOf(counts), ties_left);
  for (size_t i = 0; i < counts.size(); ++i) {
    const uint64_t ties = with_ties[i] - counts[i];
    const uint64_t taken = ties == 0 ? 0 : (left * ties + ties_left / 2) / ties_left;
    counts[i] += taken;
    left -= taken;
    ties_left -= ties;
  }
  co_return counts;
}

class Simplify final : public StoreOperation {
 public:
  Simplify(Context& context, const step::Simplify& step, std::string_view axes, bool antialiased,
           std::optional<Progress> progress)
      : context_(context),
        step_(step),
        axes_{axes[0], axes[1], axes[2]},
        antialiased_(antialiased),
        costs_(step.merge.quality == Quality::kBest ? kBestCosts : kFastCosts),
        progress_(progress ? *progress : context.progress.addWork(costs_.weight)) {}

  uint64_t maxCountAfter(uint64_t max_count) const override {
    const auto share = static_cast<uint64_t>(std::round(static_cast<double>(max_count) * step_.ratio));
    return std::min(max_count, step_.count.value_or(std::max<uint64_t>(1, share)));
  }

  void prepare(uint64_t max_count) override {
    context_.useWorkers("simplify", max_count >= costs_.min_for_workers ? kMaxOperationWorkers : 0);
  }

  Task<> run(RowStore& store) override {
    prepare(store.count());
    const uint64_t count = maxCountAfter(store.count());
    if (store.count() == count) progress_.set(1.0);
    // Each cell keeps at least one splat, which can be too many for a very small count. Then another round runs, with
    // fewer cells.
    while (store.count() > count) co_await reduce(store, count, std::exchange(progress_, {}));
  }

 private:
  struct SceneCells {
    Buffer<simplifier::Cell> cells;
    std::vector<Extents> extents;
  };

  /// Leaves only the visible splats in the store, cell by cell.
  Task<SceneCells> cutIntoCells(RowStore& store, Blobs points, Progress progress) {
    const CutArguments cutting{store.count(), kCellSplats};
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments = co_await context_.message(cutting);
      moveAll(std::move(points), arguments);
      co_return arguments;
    };
    Blobs results = co_await context_.run("simplify.cut", progress.part(0.5), make_arguments);
    SceneCells made;
    Buffer<uint32_t> cell_of;
    co_await readAll(takeFirst(results, 1), made.cells);
    co_await readAll(std::move(results), cell_of);
    RowStore sorted = store.emptyCopy();
    const auto bin_of = [&](uint64_t index, const uint8_t* /*row*/) -> size_t { return cell_of[index]; };
    made.extents = co_await store.sortIntoBins(made.cells.size(), bin_of, sorted, progress.part(0.5));
    store = std::move(sorted);
    co_return made;
  }

  Task<simplifier::Viewpoints> findViewpoints(RowStore& store) {
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments = co_await context_.message(axes_);
      const survey::Sample sample = co_await sampleStore(context_, store);
      co_await appendSample(context_, sample, arguments);
      co_return arguments;
    };
    Blobs results = co_await context_.run("simplify.findViewpoints", Progress(), make_arguments);
    co_return co_await takeValue<simplifier::Viewpoints>(results);
  }

  /// Builds a task's arguments: `cell`, then the plan's results if there are any, and then the cell's rows.
  Task<Blobs> makeCellArguments(CellArguments cell, Blobs plan, const RowStore& store, const Extents& extents) {
    Blobs arguments = co_await context_.message(cell);
    moveAll(std::move(plan), arguments);
    moveAll(co_await store.copyPages(extents, cell.layout), arguments);
    co_return arguments;
  }

  Task<> reduce(RowStore& store, uint64_t count, Progress progress) {
    Blobs points = co_await listVisiblePoints(context_, store);
    const uint64_t visible = totalSize(points) / sizeof(SizedPoint);
    if (visible <= count) {
      // Keep all visible splats, and enough invisible ones to reach the count.
      uint64_t spare = count - visible;
      co_await keepRows(store, [&](uint64_t /*index*/, const uint8_t* row) {
        return isListedRow(row, store.layout()) || (spare > 0 && spare-- > 0);
      });
      progress.set(1.0);
      co_return;
    }

    const simplifier::Viewpoints viewpoints = co_await findViewpoints(store);
    const SceneCells cut = co_await cutIntoCells(store, std::move(points), progress.part(costs_.cut));
    const auto run_on_cell = [&](const char* task, size_t i, double share, RowLayout layout, Blobs& plan,
                                 size_t merges) {
      const CellArguments cell{layout, cut.cells[i].unit, antialiased_, step_.merge, merges, viewpoints};
      return context_.run(task, progress.part(share).part(countIn(cut.extents[i]), visible),
                          [&, cell, i] { return makeCellArguments(cell, std::move(plan), store, cut.extents[i]); });
    };

    const RowLayout plan_layout = plansForCloseViews(viewpoints, step_.merge) ? store.layout() : store.layout().base();
    std::vector<Blobs> plans(cut.extents.size());
    const auto start_plan = [&](size_t i) {
      return run_on_cell("simplify.plan", i, costs_.plan, plan_layout, plans[i], 0);
    };
    const auto keep_plan = [&](size_t i, Blobs plan) -> Task<> {
      plans[i] = std::move(plan);
      co_return;
    };
    co_await context_.forEach(plans.size(), start_plan, keep_plan);

    const std::vector<uint64_t> merges = co_await shareMerges(plans, visible - count);
    RowStore merged = store.emptyCopy();
    const auto start_merge = [&](size_t i) {
      return run_on_cell("simplify.merge", i, costs_.merge, store.layout(), plans[i], static_cast<size_t>(merges[i]));
    };
    const auto keep_merged = [&](size_t /*i*/, Blobs pages) -> Task<> { co_await merged.addPages(std::move(pages)); };
    co_await context_.forEach(plans.size(), start_merge, keep_merged);
    store = std::move(merged);
  }

  Context& context_;
  step::Simplify step_;
  std::array<char, 3> axes_;
  bool antialiased_;
  QualityCosts costs_;
  Progress progress_;
};

}  // namespace

std::unique_ptr<StoreOperation> makeSimplify(Context& context, const step::Simplify& step, std::string_view axes,
                                             bool antialiased, std::optional<Progress> progress) {
  return std::make_unique<Simplify>(context, step, axes, antialiased, progress);
}

}  // namespace splatpack
