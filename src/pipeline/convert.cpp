#include "pipeline/convert.hpp"

#include "formats/glb/file_writer.hpp"
#include "formats/ksplat/file_writer.hpp"
#include "formats/ply/file_writer.hpp"
#include "formats/sog/file_writer.hpp"
#include "formats/splat/file_writer.hpp"
#include "formats/spz/file_writer.hpp"

namespace splatpack {
namespace {

/// In the order of `FileType`.
constexpr FileFormat (*kFormats[])(const WriteOptions&) = {
    ply::plainFormat,  ply::compressedFormat, spz::fileFormat,   dot_splat::fileFormat, ksplat::fileFormat,
    sog::bundleFormat, glb::fileFormat,       sog::folderFormat, sog::streamedFormat};

SplatCounts finishJob(Scene& scene) {
  scene.warnAfterPass();
  scene.context.progress.finish();
  return {scene.read_count, *scene.count()};
}

}  // namespace

Task<SplatCounts> convertScene(Context& context, ConvertRequest request) {
  const FileFormat format = kFormats[static_cast<size_t>(request.type)](request.options);
  const std::unique_ptr<Scene> scene = co_await openScene(context, request.scene, format.needs);
  Writing writing(*scene, format, request.options, request.shares_sog);
  co_await writing.run(request.strict);
  co_return finishJob(*scene);
}

Task<SplatCounts> collectScene(Context& context, SceneRequest request, PlaneReceiver& receiver) {
  const SceneNeeds needs{.name = "Gaussians", .takes_floats = true};
  const std::unique_ptr<Scene> scene = co_await openScene(context, request, needs);
  co_await scene->start();
  if (!scene->count()) co_await scene->survey([] {});
  PlaneWindow planes;
  co_await planes.allocate(Layout::kFloats, scene->format.sh_degree);
  co_await receiver.begin(scene->traits, *scene->count(), scene->format.sh_degree, planes);
  for (uint64_t first = 0;; first += scene->batch().count()) {
    const bool has_more = co_await scene->next();
    if (!has_more) break;
    scene->batch().givePlanes(planes);
    receiver.receive(first, scene->batch().count(), planes);
  }
  co_return finishJob(*scene);
}

}  // namespace splatpack
