// Rearranges morph targets by vertex, for a vertex shader.
#include "accessor/morph_table.hpp"
#include "common.hpp"

namespace splatpack::bindings {
namespace {

constexpr uint32_t kWindowDeltas = 8192;
constexpr uint32_t kMaxComponents = 4;

/// A morph table, and the windows through which JavaScript passes its deltas.
struct MorphPacker {
  accessor::MorphTable table;
  std::array<float, size_t{kMaxComponents} * kWindowDeltas> values;
  std::array<uint32_t, kWindowDeltas> vertices;
  bool is_laid_out = false;

  /// With an `index_bytes` of 0, the vertices are consecutive from `first`.
  void take(uint32_t target, uint32_t attribute, uint32_t count, uint32_t components, uint32_t index_bytes,
            uint32_t first) {
    const accessor::Deltas deltas{.target = target,
                                  .attribute = attribute,
                                  .values = std::span(values).first(size_t{count} * components),
                                  .components = components,
                                  .vertices = {index_bytes > 0 ? vertices.data() : nullptr, count, index_bytes},
                                  .first = first};
    if (is_laid_out) return table.place(deltas);
    table.count(deltas);
  }

  RawProblem layOut() {
    is_laid_out = true;
    return marshal(table.layOut());
  }

  RawProblem open(uint32_t vertex_count) { return marshal(table.open(vertex_count)); }
  double deltaCount() const { return static_cast<double>(table.deltaCount()); }
  uint32_t valuesAddress() const { return addressOf(values.data()); }
  uint32_t verticesAddress() const { return addressOf(vertices.data()); }
  uint32_t texelsAddress() const { return addressOf(table.texels().data()); }
};

}  // namespace

EMSCRIPTEN_BINDINGS(morph) {
  bindProblem();
  emscripten::class_<MorphPacker>("MorphPacker")
      .constructor<>()
      .function("open", &MorphPacker::open)
      .function("take", &MorphPacker::take)
      .function("deltaCount", &MorphPacker::deltaCount)
      .function("layOut", &MorphPacker::layOut)
      .function("valuesAddress", &MorphPacker::valuesAddress)
      .function("verticesAddress", &MorphPacker::verticesAddress)
      .function("texelsAddress", &MorphPacker::texelsAddress);
  emscripten::constant("windowDeltas", kWindowDeltas);
}

}  // namespace splatpack::bindings
