#include "ops/antialiasing.hpp"

#include <cmath>

#include "ops/antialiasing_task.hpp"
#include "ops/survey.hpp"

namespace splatpack {
namespace {

/// The task holds two copies of the scene, and a WASM heap cannot hold more splats than this.
constexpr uint64_t kMaxSplats = 8'000'000;

void applyFactors(const SplatFactors& factors, const RowLayout& layout, uint8_t* row) {
  std::array<float, raster::field::kSh> fields;
  std::memcpy(fields.data(), row, sizeof(fields));
  for (size_t axis = 0; axis < 3; ++axis) {
    float& scale = fields[raster::field::kScale + axis];
    const float factor = factors.scale[axis];
    scale = layout.has_linear_scales ? scale * factor : scale + static_cast<float>(std::log(double{factor}));
  }
  fields[raster::field::kOpacity] *= factors.opacity;
  std::memcpy(row, fields.data(), sizeof(fields));
}

class RemoveAntialiasing final : public StoreOperation {
 public:
  RemoveAntialiasing(Scene& scene, std::string_view axes, Error loss)
      : scene_(scene),
        axes_{axes[0], axes[1], axes[2]},
        loss_(std::move(loss)),
        progress_(scene.context.progress.addWork(8)) {}

  void prepare(uint64_t /*max_count*/) override {}

  Task<> run(RowStore& store) override {
    Buffer<SplatFactors> factors;
    const bool is_converted = co_await findFactors(store, factors);
    if (!is_converted) co_await scene_.refuseLoss(loss_);
    if (factors.size() == 0) co_return;

    RowStore converted = store.emptyCopy();
    const size_t stride = store.layout().bytes();
    co_await store.scan(kBlockSplats, Progress(), [&](uint64_t first, size_t count, uint8_t* rows) -> Status {
      for (size_t i = 0; i < count; ++i) applyFactors(factors[first + i], store.layout(), rows + i * stride);
      const Result<uint8_t*> out = converted.addRows(count);
      SPLATPACK_TRY(out);
      std::copy_n(rows, count * stride, *out);
      return {};
    });
    co_await converted.flush();
    store = std::move(converted);
  }

 private:
  Task<bool> findFactors(const RowStore& store, Buffer<SplatFactors>& factors) {
    if (store.count() > kMaxSplats) {
      progress_.set(1.0);
      co_return false;
    }
    Context& context = scene_.context;
    const AntialiasingArguments given{store.layout().base(), axes_, otherAxesOf(scene_)};
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments = co_await context.message(given);
      const Extents whole(1, Extent{0, store.count()});
      moveAll(co_await store.copyPages(whole, given.layout), arguments);
      co_return arguments;
    };
    context.useWorkers("picture", 0);
    Blobs results = co_await context.run("picture.removeAntialiasing", progress_, make_arguments);
    const bool is_converted = co_await takeValue<bool>(results);
    co_await readAll(std::move(results), factors);
    co_return is_converted;
  }

  Scene& scene_;
  std::array<char, 3> axes_;
  Error loss_;
  Progress progress_;
};

}  // namespace

std::unique_ptr<StoreOperation> makeRemoveAntialiasing(Scene& scene, std::string_view axes, Error loss) {
  return std::make_unique<RemoveAntialiasing>(scene, axes, std::move(loss));
}

}  // namespace splatpack
