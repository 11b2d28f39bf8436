#include "ops/rate_tasks.hpp"

#include "ops/survey.hpp"
#include "raster/picture.hpp"
#include "rate/view_refit.hpp"

namespace splatpack {
namespace {

using raster::SplatTable;
using raster::View;
using rate::Sensitivity;

struct TableShape {
  size_t count;
  int sh_degree;
};

/// Calls `work` for each view, and pauses before each.
Task<> forEachView(Context& context, std::span<const View> views, Progress progress,
                   std::function<Status(const View&)> work) {
  for (size_t i = 0; i < views.size(); ++i) {
    co_await context.host.pause();
    co_await work(views[i]);
    progress.set(i + 1, views.size());
  }
}

}  // namespace

Status appendTable(Context& context, const SplatTable& table, Blobs& blobs) {
  SPLATPACK_TRY(context.append(blobs, bytesOfValue(TableShape{table.count(), table.shDegree()})));
  return context.append(blobs, asBytes(table.values()));
}

Result<SplatTable> takeTable(Blobs& blobs) {
  const Result<TableShape> shape = takeValue<TableShape>(blobs);
  SPLATPACK_TRY(shape);
  SplatTable table;
  SPLATPACK_TRY(table.allocate(shape->count, shape->sh_degree));
  SPLATPACK_TRY(takeFirst(blobs)->read(0, asBytes(table.values())));
  return table;
}

Result<std::vector<View>> takeViews(Blobs& blobs) {
  std::vector<View> views(blobs.front()->size() / sizeof(View));
  SPLATPACK_TRY(takeFirst(blobs)->read(0, asBytes(std::span(views))));
  return views;
}

Task<Blobs> chooseViewsTask(Context& context, Blobs arguments, Progress /*progress*/) {
  const ViewArguments given = co_await takeValue<ViewArguments>(arguments);
  const survey::Sample sample = co_await takeSample(arguments);
  const rate::Views views =
      rate::chooseViews(sample, given.splats, {given.axes.begin(), given.axes.end()}, given.appearance);
  Blobs results = co_await context.message(views.is_place);
  co_await context.append(results, asBytes(std::span(views.weighing)));
  co_await context.append(results, asBytes(std::span(views.fitting)));
  co_await context.append(results, asBytes(std::span(views.scoring)));
  co_return results;
}

Task<Blobs> weighInViewsTask(Context& context, Blobs arguments, Progress progress) {
  const SplatTable splats = co_await takeTable(arguments);
  const std::vector<View> views = co_await takeViews(arguments);
  rate::SensitivityMeter meter;
  co_await meter.begin(splats);
  co_await forEachView(context, views, progress, [&](const View& view) { return meter.measure(view); });
  Buffer<Sensitivity> sums;
  co_await sums.allocate(splats.count());
  meter.finish(1, sums.span());
  Blobs results;
  co_await context.append(results, asBytes(sums.span()));
  co_return results;
}

Task<Blobs> weighCellTask(Context& context, Blobs arguments, Progress progress) {
  const rate::Appearance appearance = co_await takeValue<rate::Appearance>(arguments);
  const SplatTable splats = co_await takeTable(arguments);
  Buffer<Sensitivity> means;
  co_await means.allocate(splats.count());
  co_await rate::weighCell(splats, appearance, means.span());
  progress.set(1.0);
  Blobs results;
  co_await context.append(results, asBytes(means.span()));
  co_return results;
}

Task<Blobs> refitInViewsTask(Context& context, Blobs arguments, Progress progress) {
  const float max_opacity = co_await takeValue<float>(arguments);
  const SplatTable original = co_await takeTable(arguments);
  const SplatTable pruned = co_await takeTable(arguments);
  Buffer<float> paces;
  co_await readAll(takeFirst(arguments, 1), paces);
  const std::vector<View> views = co_await takeViews(arguments);
  const auto refit = std::make_unique<rate::ViewRefit>();
  co_await refit->begin(original, pruned, paces.span(), views, max_opacity);
  co_await forEachView(context, views, progress, [&](const View& /*view*/) { return refit->step(); });
  Blobs results;
  co_await appendTable(context, refit->result(), results);
  co_return results;
}

Task<Blobs> drawTask(Context& context, Blobs arguments, Progress progress) {
  const SplatTable splats = co_await takeTable(arguments);
  const std::vector<View> views = co_await takeViews(arguments);
  raster::PictureRenderer renderer;
  Blobs results;
  co_await forEachView(context, views, progress, [&](const View& view) -> Status {
    // The background is black and white in turn, so that a gap shows in an object of any colour.
    const auto shade = static_cast<float>(results.size() % 2);
    SPLATPACK_TRY(renderer.begin(splats, view, {shade, shade, shade, 1}));
    while (renderer.renderRow()) {
    }
    return context.append(results, asBytes(renderer.picture().pixels.span()));
  });
  co_return results;
}

}  // namespace splatpack
