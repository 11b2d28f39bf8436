#include "pipeline/pictures.hpp"

#include <cmath>

#include "ops/antialiasing_task.hpp"
#include "ops/store_operation.hpp"
#include "ops/straighten.hpp"
#include "ops/survey.hpp"
#include "picture/png.hpp"
#include "raster/metrics.hpp"

namespace splatpack {
namespace {

/// What is needed to draw a scene, other than its splats.
struct DrawParameters {
  RowLayout layout;
  picture::DrawSettings settings;
};

Task<std::unique_ptr<Scene>> openDrawnScene(Context& context, const SceneRequest& request,
                                            std::optional<Point3> shift = {}) {
  const SceneNeeds needs{.max_sh_degree = 3, .upright_shift = shift, .takes_floats = true, .warns_of_losses = false};
  co_return co_await openScene(context, request, needs);
}

DrawParameters appearanceOf(const Scene& scene) {
  const Traits& traits = scene.traits;
  return {scene.layout, {uprightMatrix(traits.axes), traits.antialiased, traits.linear_color}};
}

Task<RowStore> readRowsOf(Scene& scene) {
  RowStore store(scene.context, scene.layout);
  co_await scene.start();
  co_await scene.hold(*scene.main, store);
  co_return store;
}

bool isComplete(const AnyCamera& camera) {
  const auto* placed = std::get_if<Camera>(&camera);
  return placed != nullptr ? placed->target.has_value() : std::holds_alternative<MatrixCamera>(camera);
}

enum class ViewKind { kOther, kClose, kFar };

ViewKind kindOf(const AnyCamera& camera, const survey::Survey& found) {
  const auto* wanted = std::get_if<AutoCamera>(&camera);
  if (wanted == nullptr || wanted->count == 1) return ViewKind::kOther;
  return found.isCloseView(wanted->index) ? ViewKind::kClose : ViewKind::kFar;
}

struct CompletedCameras {
  /// The axes to draw the scene with.
  std::string axes;
  /// The kind of each camera's view.
  std::vector<ViewKind> kinds;
};

/// Fills in the cameras' automatic values for a scene that is stored in `rows`.
/// Afterwards the cameras are in the space of the stored splats, which may have been shifted.
Task<CompletedCameras> completeCameras(Scene& scene, RowStore& rows, std::span<AnyCamera> cameras, Canvas canvas) {
  for (AnyCamera& camera : cameras) camera = picture::shifted(camera, scene.uprightShift());
  if (std::ranges::all_of(cameras, isComplete))
    co_return CompletedCameras{scene.traits.axes, std::vector(cameras.size(), ViewKind::kOther)};
  // If the user placed any of the cameras, the scene keeps its axes for all of them.
  const auto own =
      std::ranges::find_if(cameras, [](const AnyCamera& c) { return !std::holds_alternative<AutoCamera>(c); });
  const survey::Sample sample = co_await sampleStore(scene.context, rows);
  const survey::Survey found(sample, surveyOptionsFor(scene, own != cameras.end() ? *own : cameras.front()));
  warnOfAxes(scene.context, scene.traits.axes, {found.axes(), found.suspectedAxes()});
  CompletedCameras completed{found.axes(), {}};
  for (AnyCamera& camera : cameras) {
    completed.kinds.push_back(kindOf(camera, found));
    camera = found.complete(camera, static_cast<double>(canvas.width) / canvas.height);
  }
  co_return completed;
}

/// Returns the matrix that stands the second scene upright, given that the survey rotated the first by `rotation`. The
/// second gets the same rotation, unless it is already clearly upright, as a published site is.
Task<Matrix3> uprightOfSecond(Scene& scene, RowStore& rows, Matrix3 rotation) {
  const Matrix3 own = uprightMatrix(scene.traits.axes);
  if (rotation == kIdentity) co_return own;
  const survey::Sample sample = co_await sampleStore(scene.context, rows);
  co_return isClearlyUpright(survey::subjectOf(sample.by_count), scene.traits.axes) ? own : multiply(rotation, own);
}

/// A scene in the heap, and its latest picture.
class DrawnScene {
 public:
  DrawnScene(raster::SplatTable splats, const picture::DrawSettings& settings, const Canvas& canvas)
      : splats_(std::move(splats)), settings_(settings), canvas_(canvas) {}

  Task<> draw(Host& host, const AnyCamera& placed, Progress progress) {
    co_await renderer_.begin(splats_, picture::viewOf(placed, settings_, canvas_), canvas_.background);
    for (uint32_t top = 0; renderer_.renderRow(); top += raster::kTileSide) {
      progress.set(top, canvas_.height);
      co_await host.pause();
    }
    progress.set(1.0);
  }

  bool hasVisibleSplats() const {
    for (size_t i = 0; i < splats_.count(); ++i) {
      if (splats_.at(i, raster::field::kOpacity) > kFaintestOpacity) return true;
    }
    return false;
  }

  const raster::Picture& picture() const { return renderer_.picture(); }

 private:
  raster::SplatTable splats_;
  picture::DrawSettings settings_;
  Canvas canvas_;
  raster::PictureRenderer renderer_;
};

struct ScoreArguments {
  std::array<DrawParameters, 2> scenes;
  size_t first_scene_pages = 0;
  Canvas canvas;
};

struct Score {
  double squared_error = 0;
  double ssim = 0;
};

/// Arguments: a `ScoreArguments`, cameras, and the pages of both scenes. Results: a `Score` for each camera.
Task<Blobs> scoreTask(Context& context, Blobs arguments, Progress progress) {
  const ScoreArguments given = co_await takeValue<ScoreArguments>(arguments);
  Buffer<AnyCamera> cameras;
  co_await readAll(takeFirst(arguments, 1), cameras);
  std::deque<DrawnScene> scenes;
  for (const DrawParameters& scene : given.scenes) {
    RowStore rows(context, scene.layout);
    co_await rows.addPages(takeFirst(arguments, scenes.empty() ? given.first_scene_pages : arguments.size()));
    scenes.emplace_back(co_await rows.takeTable(), scene.settings, given.canvas);
  }
  std::vector<Score> scores;
  for (const AnyCamera& camera : cameras.span()) {
    for (DrawnScene& scene : scenes) co_await scene.draw(context.host, camera, progress.part(1, 2 * cameras.size()));
    const double ssim = co_await raster::structuralSimilarity(scenes[0].picture(), scenes[1].picture());
    scores.push_back({raster::meanSquaredError(scenes[0].picture(), scenes[1].picture()), ssim});
  }
  Blobs results;
  co_await context.append(results, asBytes(std::span(scores)));
  co_return results;
}

Task<Blobs> encodePicture(Context& context, const raster::Picture& drawn, PictureEncoding encoding) {
  if (encoding == PictureEncoding::kPng) co_return co_await picture::encodePng(context, drawn);
  Blobs pixels;
  co_await context.append(pixels, asBytes(drawn.pixels.span()));
  if (encoding == PictureEncoding::kPixels) co_return pixels;
  const Codec codec(Codec::kLossyWebp, static_cast<int>(drawn.width));
  co_return co_await context.host.compress(codec, std::move(pixels), Progress());
}

/// Averages the views of one kind, or all views. Returns nothing if there is no such view.
std::optional<Scores> meanOf(std::span<const Score> scores, std::span<const ViewKind> kinds,
                             std::optional<ViewKind> kind = {}) {
  Score sum;
  double views = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    if (kind && kinds[i] != *kind) continue;
    sum = {sum.squared_error + scores[i].squared_error, sum.ssim + scores[i].ssim};
    ++views;
  }
  if (views == 0) return std::nullopt;
  return Scores{-10 * std::log10(sum.squared_error / views), sum.ssim / views};
}

/// Draws both scenes and their difference, and writes the PNG as the host's main file. It empties both stores.
Task<> writeSideBySide(Context& context, std::span<RowStore> stores, std::span<const DrawParameters> appearances,
                       AnyCamera camera, Canvas canvas, Progress progress) {
  std::deque<DrawnScene> scenes;
  for (size_t i = 0; i < 2; ++i) {
    scenes.emplace_back(co_await stores[i].takeTable(), appearances[i].settings, canvas);
    co_await scenes.back().draw(context.host, camera, progress.part(1, 2));
  }
  const raster::Picture joined = co_await raster::sideBySide(scenes[0].picture(), scenes[1].picture());
  Blobs bytes = co_await picture::encodePng(context, joined);
  co_await context.host.write("", std::move(bytes));
}

}  // namespace

Task<AnyCamera> renderScene(Context& context, RenderRequest request) {
  const std::unique_ptr<Scene> scene = co_await openDrawnScene(context, request.scene);
  const Progress drawing = context.progress.addWork(1);
  RowStore rows = co_await readRowsOf(*scene);
  const CompletedCameras completed =
      co_await completeCameras(*scene, rows, std::span(&request.camera, 1), request.canvas);
  scene->traits.axes = completed.axes;
  DrawnScene drawn(co_await rows.takeTable(), appearanceOf(*scene).settings, request.canvas);
  if (!drawn.hasVisibleSplats())
    co_await fail(code::kEmptyResult, "There is nothing to draw: the scene has no visible splats.");
  co_await drawn.draw(context.host, request.camera, drawing);
  Blobs bytes = co_await encodePicture(context, drawn.picture(), request.encoding);
  co_await context.host.write("", std::move(bytes));
  context.progress.finish();
  co_return request.camera;
}

Task<Comparison> compareScenes(Context& context, CompareRequest request) {
  // With fewer splats, workers would take longer to start than they save.
  constexpr uint64_t kMinForWorkers = 100'000;
  // Each worker holds both scenes. The number of workers is limited so that together they hold at most this many
  // splats.
  constexpr uint64_t kMaxHeldSplats = 4'000'000;
  const std::unique_ptr<Scene> first = co_await openDrawnScene(context, request.scenes[0]);
  const std::unique_ptr<Scene> second = co_await openDrawnScene(
      context, request.scenes[1], first->main->anchor ? std::optional(first->uprightShift()) : std::nullopt);
  const Progress scoring = context.progress.addWork(8);
  const Progress drawing = request.side_by_side ? context.progress.addWork(1) : Progress();
  const uint64_t count = first->maxCount() + second->maxCount();
  std::vector<RowStore> stores;
  stores.push_back(co_await readRowsOf(*first));
  stores.push_back(co_await readRowsOf(*second));
  std::array<DrawParameters, 2> appearances{appearanceOf(*first), appearanceOf(*second)};
  const CompletedCameras completed = co_await completeCameras(*first, stores[0], request.cameras, request.canvas);
  const Matrix3 upright = uprightMatrix(completed.axes);
  const Matrix3 rotation = multiply(upright, transposed(std::exchange(appearances[0].settings.upright, upright)));
  appearances[1].settings.upright = co_await uprightOfSecond(*second, stores[1], rotation);
  const auto workers = static_cast<size_t>(std::clamp<uint64_t>(kMaxHeldSplats / (count + 1), 1, kMaxOperationWorkers));
  context.useWorkers("picture", count >= kMinForWorkers ? workers : 0);

  const std::span<const AnyCamera> cameras = request.cameras;
  const size_t size = roundUp(cameras.size(), context.concurrency()) / context.concurrency();
  const auto share = [&](size_t i) { return cameras.subspan(i * size, std::min(size, cameras.size() - i * size)); };
  const auto make_arguments = [&](size_t index) -> Task<Blobs> {
    std::vector<Blobs> pages;
    for (const RowStore& store : stores) {
      const Extents whole(1, Extent{0, store.count()});
      pages.push_back(co_await store.copyPages(whole, store.layout()));
    }
    const ScoreArguments given{appearances, pages[0].size(), request.canvas};
    Blobs arguments = co_await context.message(given);
    co_await context.append(arguments, asBytes(share(index)));
    for (Blobs& own : pages) moveAll(std::move(own), arguments);
    co_return arguments;
  };
  const auto start = [&](size_t index) {
    const Progress part = scoring.part(share(index).size(), cameras.size());
    return context.run("picture.score", part, [&, index] { return make_arguments(index); });
  };
  std::vector<Score> scores(cameras.size());
  const auto add_scores = [&](size_t index, Blobs results) -> Task<> {
    Buffer<Score> own;
    co_await readAll(std::move(results), own);
    std::ranges::copy(own.span(), &scores[index * size]);
  };
  co_await context.forEach(roundUp(cameras.size(), size) / size, start, add_scores);
  if (request.side_by_side) {
    const size_t worst = std::ranges::max_element(scores, {}, &Score::squared_error) - scores.begin();
    co_await writeSideBySide(context, stores, appearances, cameras[worst], request.canvas, drawing);
  }
  context.progress.finish();
  co_return Comparison{meanOf(scores, completed.kinds).value_or(Scores()),
                       meanOf(scores, completed.kinds, ViewKind::kClose),
                       meanOf(scores, completed.kinds, ViewKind::kFar)};
}

TaskTable pictureTasks() {
  static constexpr TaskEntry kTasks[] = {{"picture.score", scoreTask},
                                         {"picture.straighten", straightenTask},
                                         {"picture.removeAntialiasing", removeAntialiasing}};
  return kTasks;
}

}  // namespace splatpack
