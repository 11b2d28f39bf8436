// Pictures of a scene, and their likeness.
#include "raster/likeness.hpp"
#include "table.hpp"

namespace {

using namespace splatpack;
using namespace splatpack::raster;
using bindings::marshal;
using bindings::RawProblem;

struct Likeness {
  RawProblem problem;
  double squared_error = 0;
  double ssim = 0;
};

Likeness likenessOf(const Painter& a, const Painter& b) {
  const Result<double> ssim = structuralSimilarity(a.picture(), b.picture());
  return {marshal(ssim), meanSquaredError(a.picture(), b.picture()), *ssim};
}

}  // namespace

EMSCRIPTEN_BINDINGS(picture) {
  using emscripten::optional_override;
  bindings::bindProblem();
  bindings::bindTable();
  bindings::bindSubject();
  bindings::bindArray<float, 4>("Four");
  emscripten::value_object<View>("View")
      .field("origin", &View::origin)
      .field("right", &View::right)
      .field("down", &View::down)
      .field("divisor", &View::divisor)
      .field("depth", &View::depth)
      .field("nearest", &View::nearest)
      .field("farthest", &View::farthest)
      .field("sight", &View::sight)
      .field("width", &View::width)
      .field("height", &View::height)
      .field("shDegree", &View::sh_degree)
      .field("antialiased", &View::antialiased)
      .field("encodesSrgb", &View::encodes_srgb);
  emscripten::class_<Painter>("Painter")
      .constructor<>()
      .function("begin", optional_override([](Painter& painter, const SplatTable& splats, const View& view,
                                              const std::array<float, 4>& background) {
                  return marshal(painter.begin(splats, view, background));
                }))
      .function("paintRow", &Painter::paintRow)
      .function("pixels", optional_override(
                              [](Painter& painter) { return bindings::addressOf(painter.picture().pixels.data()); }));
  emscripten::value_object<Likeness>("Likeness")
      .field("problem", &Likeness::problem)
      .field("squaredError", &Likeness::squared_error)
      .field("ssim", &Likeness::ssim);
  emscripten::function("likenessOf", &likenessOf);
}
