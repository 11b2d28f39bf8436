// The conversion pipeline: edits, every splat writer, and the tasks of a SOG.
#include "pipeline/convert.hpp"

#include "formats/sog/tasks.hpp"
#include "pipeline/job.hpp"
#include "pipeline/requests.hpp"

namespace splatpack::bindings {
namespace {

WriteOptions toWriteOptions(const val& given) {
  WriteOptions options;
  read(given["version"], options.version);
  read(given["compressionLevel"], options.compression_level);
  read(given["linearOpacity"], options.linear_opacity);
  read(given["inriaLayout"], options.inria_layout);
  read(given["shBits"], options.sh_bits);
  read(given["plyAxes"], options.ply_axes);
  read(given["paletteSize"], options.palette_size);
  read(given["maxBytes"], options.max_bytes);
  read(given["minPsnr"], options.min_psnr);
  read(given["fullPrecision"], options.full_precision);
  if (!given["makeLevels"].isUndefined()) options.make_levels = toMergeOptions(given["makeLevels"]);
  read(given["findsEnvironment"], options.finds_environment);
  read(given["leafSplats"], options.leaf_splats);
  read(given["fileSplats"], options.file_splats);
  read(given["isSite"], options.is_site);
  return options;
}

val describe(const EncodedReport& report) {
  val encoded = val::object();
  encoded.set("bytes", static_cast<double>(report.bytes));
  encoded.set("psnr", report.psnr);
  encoded.set("count", static_cast<double>(report.count));
  encoded.set("shDegree", report.sh_degree);
  return encoded;
}

class JsPlaneReceiver final : public PlaneReceiver {
 public:
  explicit JsPlaneReceiver(const val& js) : js_(js) {}

  /// The properties of the resulting `Gaussians`, other than their extras.
  val description = val::object();

  Status begin(const Traits& traits, uint64_t count, int sh_degree, PlaneWindow& planes) override {
    description.set("axes", traits.axes);
    description.set("antialiased", traits.antialiased);
    description.set("linearColor", traits.linear_color);
    description.set("comments", toArray(traits.comments));
    description.set("shDegree", sh_degree);
    val strides = val::array();
    for (size_t plane = 0; plane < kMaxPlanes; ++plane) strides.call<void>("push", planes.stride(plane));
    planes_ = js_.call<val>("allocatePlanes", static_cast<double>(count), strides);
    description.set("planes", planes_);
    return planes_.isUndefined() ? JsHost::hostFailure() : Status();
  }

  void receive(uint64_t first, size_t count, PlaneWindow& planes) override {
    for (size_t i = 0; i < kMaxPlanes; ++i) {
      const auto offset = static_cast<double>(first * planes.stride(i));
      js_.call<void>("fillPlane", planes_[i], offset, addressOf(planes.at(0)[i]), count * planes.stride(i));
    }
  }

 private:
  const val& js_;
  val planes_;
};

Task<val> startWork(Job& job, val given) {
  const auto kind = as<std::string>(given["job"]);
  if (kind == "task") co_return co_await runJsTask(sog::encodingTasks(), job, given);
  const SceneRequest scene = toSceneRequest(given["scene"]);
  if (kind == "collect") {
    JsPlaneReceiver receiver(job.js);
    co_await collectScene(job.context, scene, receiver);
    co_return receiver.description;
  }
  const ConvertRequest request{scene, as<FileType>(given["type"]), toWriteOptions(given["settings"]),
                               as<bool>(given["strict"]), as<bool>(given["sharesSog"])};
  const JobSummary counts = co_await convertScene(job.context, request);
  val result = val::object();
  result.set("read", static_cast<double>(counts.read));
  result.set("written", static_cast<double>(counts.written));
  result.set("uprightShift", toArray(counts.upright_shift));
  if (counts.encoded) result.set("encoded", describe(*counts.encoded));
  co_return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(convert) { bindJob<startWork>(); }

}  // namespace splatpack::bindings
