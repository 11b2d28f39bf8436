// Measures the size and the error of each layout, for inspect().
#include "common.hpp"
#include "splat/loss.hpp"

namespace splatpack::bindings {

EMSCRIPTEN_BINDINGS(splat_loss) {
  using emscripten::optional_override;
  bindProblem();
  emscripten::class_<LossMeter>("LossMeter")
      .constructor<>()
      .function("open",
                optional_override([](LossMeter& meter, int sh_degree) { return marshal(meter.open(sh_degree)); }))
      .function("planeAddress", optional_override([](LossMeter& meter, size_t plane) {
                  return addressOf(meter.window().at(0)[plane]);
                }))
      .function("add", &LossMeter::add)
      // Two doubles, the worst error and the sum, for each measure.
      .function("lossAddress", optional_override([](LossMeter& meter, size_t layout) {
                  return addressOf(&meter.byLayout()[layout]);
                }));
  emscripten::function("planeStride", optional_override([](int layout, int sh_degree, size_t plane) {
                         return planeStrides(static_cast<Layout>(layout),
                                             std::min(sh_degree, kMaxPackedShDegree))[plane];
                       }));
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
}

}  // namespace splatpack::bindings
