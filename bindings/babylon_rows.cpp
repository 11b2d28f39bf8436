// Gaussians as the rows and SH textures of Babylon's own mesh.
#include "engines/babylon_rows.hpp"

#include "common.hpp"

namespace splatpack::bindings {

EMSCRIPTEN_BINDINGS(babylon_rows) {
  using emscripten::optional_override;
  bindProblem();
  emscripten::class_<BabylonRows>("BabylonRows")
      .constructor<>()
      .function("open", optional_override([](BabylonRows& rows, int sh_degree, bool is_linear) {
                  return marshal(rows.open(sh_degree, is_linear));
                }))
      .function("planeAddress", optional_override([](BabylonRows& rows, size_t plane) {
                  return addressOf(rows.window().at(0)[plane]);
                }))
      .function("convert", &BabylonRows::convert)
      .function("rowsAddress", optional_override([](BabylonRows& rows) { return addressOf(rows.rows()); }))
      .function("textureCount", &BabylonRows::textureCount)
      .function("texelsAddress",
                optional_override([](BabylonRows& rows, size_t texture) { return addressOf(rows.texels(texture)); }));
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
  emscripten::constant("rowBytes", BabylonRows::kRowBytes);
  emscripten::constant("texelBytes", BabylonRows::kTexelBytes);
}

}  // namespace splatpack::bindings
