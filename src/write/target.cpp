#include "write/target.hpp"

#include "ops/store_operation.hpp"

namespace splatpack {
namespace {

/// A smaller scene is done before a worker would have started.
constexpr uint64_t kMinSplatsForWorkers = 2000;
/// Each worker holds all of the scene, so a large scene gets fewer.
constexpr uint64_t kMaxSplatsInAllWorkers = 8 << 20;

/// The coordinator holds the original and the pruned splats with their sensitivities, and two files with their decoded
/// splats. The limit is the same natively, so that a job works everywhere if it works anywhere.
uint64_t maxSplatsFor(const RowLayout& layout) {
  constexpr uint64_t kHeapBytes = uint64_t{7} << 29;
  return kHeapBytes / (4 * layout.bytes() + 3 * sizeof(rate::Sensitivity) + 100);
}

Task<> holdScene(Writing& writing, RowStore& store) {
  Scene& scene = writing.scene;
  const uint64_t max_count = maxSplatsFor(store.layout());
  while (true) {
    if (scene.count().value_or(store.count()) > max_count) {
      const Error error =
          makeError(code::kLimitExceeded, "A scene with a target is drawn in memory, which holds at most ", max_count,
                    " splats at SH degree ", scene.format.sh_degree, ".");
      co_await fail(withHint(error, "simplify", "Add simplify, crop the scene, or publish it with levels of detail."));
    }
    const bool has_more = co_await scene.next();
    if (!has_more) break;
    co_await store.add(scene.batch());
  }
  co_await store.flush();
  co_await writing.nonZeroCount();
  writing.progress.set(0.0);
}

}  // namespace

Task<Blobs> encodeToTarget(Writing& writing, RateEncoderFactory make_encoder) {
  Context& context = writing.context;
  const Scene& scene = writing.scene;
  const uint64_t count = scene.maxCount();
  const uint64_t affordable = std::clamp<uint64_t>(kMaxSplatsInAllWorkers / (count + 1), 1, kMaxOperationWorkers);
  context.useWorkers("simplify", count >= kMinSplatsForWorkers ? static_cast<size_t>(affordable) : 0);
  RowStore store(context, RowLayout{scene.format.sh_degree});
  co_await holdScene(writing, store);

  // The refit must not make a scene need a later version of its format.
  const float max_opacity = std::clamp(scene.peakOpacity(), 1.0F, writing.format.max_opacity);
  RateRequest request{writing.options, scene.traits, max_opacity, std::move(make_encoder)};
  RateResult result = co_await controlRate(context, store, std::move(request), writing.progress);
  writing.encoder.drift().add(result.drift);
  writing.encoded = result.report;
  co_return std::move(result.files);
}

}  // namespace splatpack
