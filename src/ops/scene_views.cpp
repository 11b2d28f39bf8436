#include "ops/scene_views.hpp"

#include <bit>
#include <numeric>

#include "ops/rate_tasks.hpp"
#include "ops/survey.hpp"
#include "raster/metrics.hpp"
#include "rate/view_refit.hpp"
#include "spatial/partition.hpp"

namespace splatpack {
namespace {

using raster::SplatTable;
using raster::View;
using rate::Sensitivity;

/// Each batch of views is a task with its own copy of the scene. Every list of views is a multiple of this long.
constexpr size_t kBatches = 4;
/// Views from all round count this much beside the survey's, so that what those miss still looks right.
constexpr double kAllRoundShare = 0.1;
/// And every splat counts as this share of an average one. It is more in a place, where the views miss more.
constexpr double kUniformShareOfObject = 0.01;
constexpr double kUniformShareOfPlace = 0.1;
/// A refit cannot see what other cells hide or show, so its cells are as large as a worker's memory allows.
constexpr size_t kRefitCellSplats = 1 << 20;

using Ids = std::vector<uint32_t>;

Ids allIds(const SplatTable& splats) {
  Ids ids(splats.count());
  std::iota(ids.begin(), ids.end(), 0U);
  return ids;
}

std::vector<Ids> sortIntoCells(const SplatTable& splats, const Partition& partition) {
  std::vector<Ids> cells(partition.leafCount());
  for (uint32_t id = 0; id < splats.count(); ++id) {
    cells[partition.leafOf({simplifier::vectorAt(splats, id, raster::field::kPosition), id})].push_back(id);
  }
  return cells;
}

Status appendSplats(Context& context, const SplatTable& splats, std::span<const uint32_t> ids, int sh_degree,
                    Blobs& blobs) {
  SplatTable chosen;
  SPLATPACK_TRY(chosen.copyFrom(splats, ids, sh_degree));
  return appendTable(context, chosen, blobs);
}

}  // namespace

Task<> SceneViews::choose(RowStore& store) {
  const auto make_arguments = [&]() -> Task<Blobs> {
    const std::string& axes = traits_.axes;
    Blobs arguments = co_await context_.message(
        ViewArguments{store.count(), {axes[0], axes[1], axes[2]}, {traits_.antialiased, traits_.linear_color}});
    const survey::Sample sample = co_await sampleStore(context_, store);
    co_await appendSample(context_, sample, arguments);
    co_return arguments;
  };
  Blobs results = co_await context_.run("simplify.chooseViews", Progress(), make_arguments);
  views_.is_place = co_await takeValue<bool>(results);
  views_.weighing = co_await takeViews(results);
  views_.fitting = co_await takeViews(results);
  views_.scoring = co_await takeViews(results);
}

Task<> SceneViews::runOnBatches(const char* task, const SplatTable& splats, std::span<const View> views,
                                Progress progress, std::function<Task<>(size_t, Blobs)> finish) {
  const size_t size = views.size() / kBatches;
  const auto make_arguments = [&](size_t batch) -> Task<Blobs> {
    Blobs arguments;
    co_await appendTable(context_, splats, arguments);
    co_await context_.append(arguments, asBytes(views.subspan(batch * size, size)));
    co_return arguments;
  };
  const auto start = [&](size_t batch) {
    return context_.run(task, progress.part(1.0 / kBatches), [&, batch] { return make_arguments(batch); });
  };
  co_await context_.forEach(kBatches, start, std::move(finish));
}

Task<> SceneViews::addAllRound(rate::WeighedSplats& weighed, Progress progress) {
  const std::vector<Ids> cells = co_await rate::listCells(weighed.splats);
  const auto make_arguments = [&](size_t cell) -> Task<Blobs> {
    Blobs arguments = co_await context_.message(rate::Appearance{traits_.antialiased, traits_.linear_color});
    co_await appendSplats(context_, weighed.splats, cells[cell], 0, arguments);
    co_return arguments;
  };
  const auto start = [&](size_t cell) {
    return context_.run("simplify.weighCell", progress.part(cells[cell].size(), weighed.splats.count()),
                        [&, cell] { return make_arguments(cell); });
  };
  Buffer<Sensitivity> all_round;
  co_await all_round.allocate(weighed.splats.count());
  const auto add = [&](size_t cell, Blobs results) -> Task<> {
    Buffer<Sensitivity> measured;
    co_await readAll(std::move(results), measured);
    rate::addCell(measured.span(), 1, cells[cell], all_round.span());
  };
  co_await context_.forEach(cells.size(), start, add);

  // The views may have shown nothing at all.
  const double total = std::max(rate::totalRemoval(weighed.sensitivities.span()), 1e-9);
  const double weight = kAllRoundShare * total / std::max(rate::totalRemoval(all_round.span()), 1e-9);
  rate::addSensitivities(all_round.span(), static_cast<float>(weight), weighed.sensitivities.span());
  const double uniform = (views_.is_place ? kUniformShareOfPlace : kUniformShareOfObject) * total;
  rate::addUniformSensitivity(static_cast<float>(uniform / static_cast<double>(all_round.size())), weighed);
}

Task<> SceneViews::weigh(rate::WeighedSplats& weighed, Progress progress) {
  const View& first = views_.weighing[0];
  const float weight = 1 / static_cast<float>(views_.weighing.size() * first.width * first.height);
  co_await weighed.sensitivities.allocate(weighed.splats.count());
  const auto add = [&](size_t /*batch*/, Blobs results) -> Task<> {
    Buffer<Sensitivity> sums;
    co_await readAll(std::move(results), sums);
    rate::addSensitivities(sums.span(), weight, weighed.sensitivities.span());
  };
  {
    // Base colours give contrasts that are good enough.
    SplatTable without_sh;
    co_await without_sh.copyFrom(weighed.splats, allIds(weighed.splats), 0);
    co_await runOnBatches("simplify.weighInViews", without_sh, views_.weighing, progress.part(0.8), add);
  }
  co_await addAllRound(weighed, progress.part(0.2));
}

Task<SplatTable> SceneViews::refit(RefitRequest request, Progress progress) {
  const SplatTable& original = request.original;
  const SplatTable& pruned = request.pruned.splats;
  const size_t steps = views_.fitting.size() / request.rounds;
  const std::span<const View> views = std::span(views_.fitting).subspan(request.round * steps, steps);
  Buffer<SizedPoint> points;
  const std::span<SizedPoint> visible = co_await original.visiblePoints(points);
  const Partition partition(visible, std::bit_width(original.count() / kRefitCellSplats));
  points = {};
  const std::vector<Ids> original_cells = sortIntoCells(original, partition);
  const std::vector<Ids> cells = sortIntoCells(pruned, partition);

  const auto make_arguments = [&](size_t cell) -> Task<Blobs> {
    Blobs arguments = co_await context_.message(request.max_opacity);
    co_await appendSplats(context_, original, original_cells[cell], original.shDegree(), arguments);
    co_await appendSplats(context_, pruned, cells[cell], pruned.shDegree(), arguments);
    Buffer<float> paces;
    co_await rate::choosePaces(request.pruned.sensitivities.span(), cells[cell], request.price, paces);
    co_await context_.append(arguments, asBytes(paces.span()));
    co_await context_.append(arguments, asBytes(views));
    co_return arguments;
  };
  const auto start = [&](size_t cell) {
    return context_.run("simplify.refitInViews", progress.part(1, cells.size()),
                        [&, cell] { return make_arguments(cell); });
  };
  RowStore fitted(context_, {.sh_degree = pruned.shDegree(), .has_linear_scales = true});
  const auto keep = [&](size_t /*cell*/, Blobs results) -> Task<> {
    const SplatTable splats = co_await takeTable(results);
    co_await fitted.add(splats);
  };
  co_await context_.forEach(cells.size(), start, keep);
  co_await fitted.flush();
  co_return co_await fitted.takeTable();
}

Task<std::vector<raster::Picture>> SceneViews::draw(const SplatTable& splats, Progress progress) {
  std::vector<raster::Picture> pictures;
  const auto keep = [&](size_t /*batch*/, Blobs results) -> Task<> {
    while (!results.empty()) {
      raster::Picture picture{views_.scoring[0].width, views_.scoring[0].height, {}};
      co_await readAll(takeFirst(results, 1), picture.pixels);
      pictures.push_back(std::move(picture));
    }
  };
  co_await runOnBatches("simplify.draw", splats, views_.scoring, progress, keep);
  co_return pictures;
}

Task<> SceneViews::setReference(const SplatTable& original, Progress progress) {
  reference_ = co_await draw(original, progress);
}

Task<ViewError> SceneViews::measureError(const SplatTable& splats, Progress progress) {
  const std::vector<raster::Picture> pictures = co_await draw(splats, progress);
  const auto count = static_cast<double>(pictures.size());
  double mean = 0;
  double mean_square = 0;
  for (size_t i = 0; i < pictures.size(); ++i) {
    const double error = raster::meanSquaredError(reference_[i], pictures[i]);
    mean += error / count;
    mean_square += error * error / count;
  }
  const double standard_error = std::sqrt(std::max(0.0, mean_square - mean * mean) / (count - 1));
  // Views round an object are spread evenly, so they vary less than independent ones. In a place, visitors also go
  // where the survey did not expect them, which cost a real room about 1 dB.
  co_return ViewError{mean, views_.is_place ? 1.25 * (mean + standard_error) : mean + 0.4 * standard_error};
}

}  // namespace splatpack
