// Renders and compares pictures of a scene, and runs the survey that places their cameras.
#include "pipeline/job.hpp"
#include "pipeline/pictures.hpp"
#include "pipeline/requests.hpp"
#include "pipeline/survey.hpp"

namespace splatpack::bindings {
namespace {

AnyCamera toCamera(const val& given) {
  if (!given["view"].isUndefined()) {
    MatrixCamera camera;
    read(given["view"], camera.view);
    read(given["projection"], camera.projection);
    read(given["depthRange"], camera.depth_range);
    return camera;
  }
  if (given["position"].isUndefined()) {
    AutoCamera camera;
    read(given["inside"], camera.inside);
    read(given["index"], camera.index);
    read(given["count"], camera.count);
    read(given["fov"], camera.fov);
    return camera;
  }
  Camera camera;
  read(given["position"], camera.position);
  read(given["target"], camera.target);
  read(given["up"], camera.up);
  read(given["fov"], camera.fov);
  read(given["orthographicHeight"], camera.orthographic_height);
  return camera;
}

val toValue(const Camera& camera) {
  val result = val::object();
  result.set("position", toArray(camera.position));
  result.set("target", toArray(*camera.target));
  result.set("fov", camera.fov);
  return result;
}

val toValue(const Scores& scores) {
  val result = val::object();
  result.set("psnr", scores.psnr);
  result.set("ssim", scores.ssim);
  return result;
}

Task<val> startSurvey(Job& job, val given) {
  SurveyRequest request{toSceneRequest(given["scene"]), toCamera(given["start"])};
  read(given["mayRotate"], request.may_rotate);
  if (!given["binName"].isUndefined()) {
    read(given["binName"], request.voxels.emplace().bin_name);
    read(given["voxelSize"], request.voxels->voxel_size);
  }
  const SurveyResult found = co_await surveyScene(job.context, request);
  val result = val::object();
  result.set("axes", found.report.axes);
  result.set("isPlace", found.report.is_place);
  result.set("start", toValue(found.report.start));
  result.set("eyeHeight", found.report.eye_height);
  result.set("min", toArray(found.report.min));
  result.set("max", toArray(found.report.max));
  result.set("readAxes", found.read_axes);
  result.set("isWalkable", found.is_walkable);
  result.set("canReopen", found.can_reopen);
  result.set("read", static_cast<double>(found.counts.read));
  result.set("written", static_cast<double>(found.counts.written));
  result.set("uprightShift", toArray(found.counts.upright_shift));
  co_return result;
}

Task<val> startWork(Job& job, val given) {
  const auto kind = as<std::string>(given["job"]);
  if (kind == "task") co_return co_await runJsTask(pictureTasks(), job, given);
  if (kind == "survey") co_return co_await startSurvey(job, given);
  Canvas canvas{as<uint32_t>(given["width"]), as<uint32_t>(given["height"])};
  read(given["background"], canvas.background);
  const std::vector<SceneRequest> scenes = mapItems(given["scenes"], toSceneRequest);
  const std::vector<AnyCamera> cameras = mapItems(given["cameras"], toCamera);
  val result = val::object();
  if (kind == "compare") {
    const CompareRequest request{{scenes[0], scenes[1]}, cameras, canvas, given["sideBySide"].isTrue()};
    const Comparison comparison = co_await compareScenes(job.context, request);
    result = toValue(comparison);
    if (comparison.close_views) result.set("close", toValue(*comparison.close_views));
    if (comparison.far_views) result.set("far", toValue(*comparison.far_views));
    co_return result;
  }
  const RenderRequest request{scenes[0], cameras[0], canvas, as<PictureEncoding>(given["encoding"])};
  const AnyCamera used = co_await renderScene(job.context, request);
  const auto* camera = std::get_if<Camera>(&used);
  co_return camera != nullptr ? toValue(*camera) : result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(picture) { bindJob<startWork>(); }

}  // namespace splatpack::bindings
