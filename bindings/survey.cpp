// Surveys splats that a page or `inspect` has already decoded, without the conversion pipeline.
#include "survey/survey.hpp"

#include "common.hpp"
#include "pipeline/values.hpp"
#include "splat/planes.hpp"

namespace splatpack::bindings {
namespace {

class Surveyor {
 public:
  RawProblem open(int layout, float origin_x, float origin_y, float origin_z) {
    layout_ = static_cast<Layout>(layout);
    origin_ = {origin_x, origin_y, origin_z};
    return marshal(window_.allocate(layout_, 0));
  }

  uint32_t planeAddress(size_t plane) { return addressOf(window_.at(0)[plane]); }

  /// Takes the window's first splats, each of which stands for `weight` of the scene's.
  void add(size_t count, float weight) {
    for (size_t first = 0; first < count; first += kBlockSplats) {
      block_->count = std::min(kBlockSplats, count - first);
      decodeBlock(layout_, 0, window_.at(first), origin_, *block_);
      sampler_.add(*block_, weight);
    }
  }

  /// Returns the survey's results. Call it after the last `add`.
  val finish(const std::string& axes, bool may_rotate) {
    using survey::OtherAxes;
    const survey::Survey found(std::move(sampler_).finish(),
                               {axes, may_rotate ? OtherAxes::kConventions : OtherAxes::kNone});
    const Camera start = found.start(1);
    val result = val::object();
    result.set("axes", found.axes());
    result.set("suspectedAxes", found.suspectedAxes());
    result.set("isPlace", found.isPlace());
    result.set("position", toArray(start.position));
    result.set("target", toArray(*start.target));
    result.set("fov", start.fov);
    result.set("eyeHeight", found.eyeHeight());
    result.set("min", toArray(found.bounds().min));
    result.set("max", toArray(found.bounds().max));
    return result;
  }

 private:
  Layout layout_ = Layout::kFloats;
  Vec3 origin_{};
  PlaneWindow window_;
  std::unique_ptr<Block> block_ = std::make_unique<Block>();
  survey::Sampler sampler_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(survey) {
  bindProblem();
  emscripten::class_<Surveyor>("Surveyor")
      .constructor<>()
      .function("open", &Surveyor::open)
      .function("planeAddress", &Surveyor::planeAddress)
      .function("add", &Surveyor::add)
      .function("finish", &Surveyor::finish);
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
}

}  // namespace splatpack::bindings
