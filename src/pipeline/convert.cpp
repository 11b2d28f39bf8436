#include "pipeline/convert.hpp"

#include "formats/glb/file_writer.hpp"
#include "formats/ksplat/file_writer.hpp"
#include "formats/ply/file_writer.hpp"
#include "formats/sog/file_writer.hpp"
#include "formats/sog/site_writer.hpp"
#include "formats/splat/file_writer.hpp"
#include "formats/spz/file_writer.hpp"

namespace splatpack {
namespace {

/// In the order of `FileType`.
constexpr FileFormat (*kFormats[])(const WriteOptions&) = {
    ply::plainFormat,  ply::compressedFormat, spz::fileFormat,   dot_splat::fileFormat, ksplat::fileFormat,
    sog::bundleFormat, glb::fileFormat,       sog::folderFormat, sog::streamedFormat};

Task<JobSummary> finishJob(Scene& scene, std::optional<EncodedReport> encoded = {}) {
  co_await scene.reportPass();
  scene.context.progress.finish();
  co_return JobSummary{scene.read_count, encoded ? encoded->count : *scene.count(), scene.uprightShift(), encoded};
}

/// When the input and the output have the same type, the output keeps the input's version and precision, unless the
/// user chose others.
void keepVariant(const InputInfo& input, FileType type, WriteOptions& options) {
  const bool is_sog = type == FileType::kSog || type == FileType::kSogFolder;
  if (input.type != (is_sog ? FileType::kSog : type)) return;
  if (is_sog && input.variant == 3 && !options.version) options.version = 3;
  if (type == FileType::kKsplat && input.variant == 0 && !options.compression_level) options.compression_level = 0;
  if (type != FileType::kSpz) return;
  if (input.variant < 4 && !options.version && !options.compression_level) options.version = 3;
  if (!options.sh_bits) options.sh_bits = 8;
}

}  // namespace

Task<JobSummary> convertScene(Context& context, ConvertRequest request) {
  const auto make_format = kFormats[static_cast<size_t>(request.type)];
  FileFormat format = make_format(request.options);
  if (const WriteOptions& options = request.options; options.is_site && options.max_bytes) {
    request.scene.steps.emplace_back(
        step::Simplify{.count = sog::affordableSiteSplats(*options.max_bytes), .merge = *options.make_levels});
  }
  const auto adapt = [&](const InputInfo& first) {
    keepVariant(first, request.type, request.options);
    format = make_format(request.options);
    return format.needs;
  };
  const std::unique_ptr<Scene> scene = co_await openScene(context, request.scene, format.needs, adapt);
  Writing writing(*scene, format, request.options, request.shares_sog);
  co_await writing.run(request.strict);
  co_return co_await finishJob(*scene, writing.encoded);
}

Task<JobSummary> collectScene(Context& context, SceneRequest request, PlaneReceiver& receiver) {
  const SceneNeeds needs{.name = "Gaussians", .takes_floats = true};
  const std::unique_ptr<Scene> scene = co_await openScene(context, request, needs);
  co_await scene->start();
  if (!scene->count()) co_await scene->prepass([] {});
  PlaneWindow planes;
  co_await planes.allocate(Layout::kFloats, scene->format.sh_degree);
  co_await receiver.begin(scene->traits, *scene->count(), scene->format.sh_degree, planes);
  for (uint64_t first = 0;; first += scene->batch().count()) {
    const bool has_more = co_await scene->next();
    if (!has_more) break;
    scene->batch().givePlanes(planes);
    receiver.receive(first, scene->batch().count(), planes);
  }
  co_return co_await finishJob(*scene);
}

}  // namespace splatpack
