// Pictures of a scene, and their likeness.
#include "pipeline/job.hpp"
#include "pipeline/pictures.hpp"
#include "pipeline/requests.hpp"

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
    return AutoCamera{as<bool>(given["inside"]), as<uint32_t>(given["index"]), as<uint32_t>(given["count"])};
  }
  Camera camera;
  read(given["position"], camera.position);
  read(given["target"], camera.target);
  read(given["up"], camera.up);
  read(given["fov"], camera.fov);
  read(given["orthographicHeight"], camera.orthographic_height);
  return camera;
}

Task<val> startWork(Job& job, val given) {
  const auto kind = as<std::string>(given["job"]);
  if (kind == "task") co_return co_await runJsTask(pictureTasks(), job, given);
  Canvas canvas{as<uint32_t>(given["width"]), as<uint32_t>(given["height"])};
  read(given["background"], canvas.background);
  const std::vector<SceneRequest> scenes = mapItems(given["scenes"], toSceneRequest);
  const std::vector<AnyCamera> cameras = mapItems(given["cameras"], toCamera);
  val result = val::object();
  if (kind == "compare") {
    const CompareRequest request{{scenes[0], scenes[1]}, cameras, canvas};
    const Comparison comparison = co_await compareScenes(job.context, request);
    result.set("psnr", comparison.psnr);
    result.set("ssim", comparison.ssim);
    co_return result;
  }
  const RenderRequest request{scenes[0], cameras[0], canvas, as<PictureEncoding>(given["encoding"])};
  const AnyCamera used = co_await renderScene(job.context, request);
  if (const auto* camera = std::get_if<Camera>(&used)) {
    result.set("position", toArray(camera->position));
    result.set("target", toArray(*camera->target));
    result.set("fov", camera->fov);
  }
  co_return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(picture) { bindJob<startWork>(); }

}  // namespace splatpack::bindings
