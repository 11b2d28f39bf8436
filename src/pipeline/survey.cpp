#include "pipeline/survey.hpp"

#include "formats/voxel/writer.hpp"
#include "ops/survey.hpp"
#include "survey/density_grid.hpp"
#include "survey/free_space.hpp"

namespace splatpack {
namespace {

using survey::Box;

/// Removes the steps that simplify or drop floaters. They are slow, and do not change the survey's result. They stay if
/// a later step depends on the exact splats.
void skipThinning(std::vector<Step>& steps) {
  const auto depends = [](const Step& step) {
    return std::holds_alternative<step::Select>(step) || std::holds_alternative<step::Straighten>(step);
  };
  const auto tail = std::find_if(steps.rbegin(), steps.rend(), depends).base();
  steps.erase(std::remove_if(tail, steps.end(), needsWholeScene), steps.end());
}

Task<> readToEnd(Scene& scene, std::function<void()> on_batch) {
  while (true) {
    const bool has_more = co_await scene.next();
    if (!has_more) break;
    on_batch();
  }
}

Box toVoxelSpace(const Box& box) {
  return {{-box.max[0], box.min[1], -box.max[2]}, {-box.min[0], box.max[1], -box.min[2]}};
}

/// Writes the collision voxels, and returns whether a visitor can walk in them.
Task<bool> writeVoxels(Scene& scene, const survey::Survey& found, Point3 eye, VoxelRequest request) {
  survey::GridShape shape = found.collisionGrid(request.voxel_size);
  shape.origin = toVoxelSpace(shape.bounds()).min;
  std::optional<survey::DensityGrid> density(std::in_place, shape, multiply(voxel::kFromUpright, found.upright()));
  const auto add_batch = [&] {
    for (const Block& block : scene.batch().blocks()) density->add(block);
  };
  co_await readToEnd(scene, add_batch);
  const survey::VoxelGrid solid = density->solidVoxels();
  density.reset();
  co_await scene.context.host.pause();

  std::optional<survey::VoxelGrid> carved;
  if (found.eyeHeight() > 0) carved = carveFreeSpace(solid, multiply(voxel::kFromUpright, eye), found.eyeHeight());
  co_await scene.context.host.pause();
  const voxel::Files files = co_await voxel::write(carved ? *carved : solid, toVoxelSpace(found.bounds()));
  co_await scene.context.write("", asBytes(std::span(files.json)));
  co_await scene.context.write(request.bin_name, asBytes(std::span(files.words)));
  co_return carved.has_value();
}

}  // namespace

Task<SurveyResult> surveyScene(Context& context, SurveyRequest request) {
  skipThinning(request.scene.steps);
  for (InputRequest& input : request.scene.inputs) skipThinning(input.steps);
  request.scene.keeps_only_what_shows = false;
  request.scene.allows_loss = true;
  const SceneNeeds needs{.max_sh_degree = 0, .takes_floats = true, .warns_of_losses = false};
  const std::unique_ptr<Scene> scene = co_await openScene(context, request.scene, needs);
  co_await scene->start();
  survey::Sampler sampler;
  const auto add_batch = [&] {
    for (const Block& block : scene->batch().blocks()) sampler.add(block);
  };
  co_await (request.voxels ? scene->prepass(add_batch) : readToEnd(*scene, add_batch));
  const survey::Sample sample = std::move(sampler).finish();

  const std::string& read_axes = scene->traits.axes;
  survey::SurveyOptions options = surveyOptionsFor(*scene, request.start);
  if (!request.may_rotate) {
    const survey::UpFinding up = findUp(survey::subjectOf(sample.by_count), read_axes, options.other_axes);
    warnOfAxes(context, read_axes, {read_axes, up.axes == read_axes ? up.suspected_axes : up.axes});
    options.other_axes = survey::OtherAxes::kNone;
  }
  const survey::Survey found(sample, options);
  warnOfAxes(context, read_axes, {found.axes(), found.suspectedAxes()});

  const Point3 shift = multiply(found.upright(), scene->shift());
  const auto start = std::get<Camera>(found.complete(picture::shifted(request.start, shift), 1));
  SurveyResult result{{found.axes(), found.isPlace(), start, found.eyeHeight(), found.bounds().min, found.bounds().max},
                      read_axes,
                      false,
                      {scene->read_count, *scene->count(), shift}};
  result.can_reopen = !scene->inputs.any(std::not_fn(&InputInfo::can_reopen));
  if (request.voxels) result.is_walkable = co_await writeVoxels(*scene, found, start.position, *request.voxels);
  context.progress.finish();
  co_return result;
}

}  // namespace splatpack
