#pragma once

#include "common.hpp"
#include "splat/sink.hpp"

namespace splatpack::bindings {

/// Gives a module the sink that js/splat/sink.ts drives. Every module that reads splats has one of its own.
inline void bindSink() {
  using emscripten::optional_override;
  emscripten::class_<SplatSink>("SplatSink")
      .constructor<>()
      .function("open", optional_override([](SplatSink& sink, int layout, int sh_degree, float x, float y, float z,
                                             bool sh8, bool base_color, bool sh5) {
                  return marshal(sink.open(static_cast<Layout>(layout), sh_degree, {x, y, z}, {sh8, base_color, sh5}));
                }))
      .function("openForBlocks", optional_override([](SplatSink& sink, int sh_degree) {
                  return marshal(sink.openForBlocks(sh_degree));
                }))
      // The matrix is given row by row.
      .function("rotate", optional_override([](SplatSink& sink, double a, double b, double c, double d, double e,
                                               double f, double g, double h, double i) {
                  return marshal(sink.setTransform(Similarity({{{a, b, c}, {d, e, f}, {g, h, i}}}, 1, {})));
                }))
      .function("collect", &SplatSink::collect)
      .function("collectBlocks", &SplatSink::collectBlocks)
      .function("blocksAddress", optional_override([](SplatSink& sink) { return addressOf(sink.blocks()); }))
      .function("invalidCount", &SplatSink::invalidCount)
      .function("coarseCount", &SplatSink::coarseCount)
      .function("planeAddress",
                optional_override([](SplatSink& sink, size_t plane) { return addressOf(sink.window().at(0)[plane]); }))
      .function("planeStride",
                optional_override([](SplatSink& sink, size_t plane) { return sink.window().stride(plane); }))
      // The bounds are six floats: the minimum corner, and then the maximum corner.
      .function("boundsAddress", optional_override([](SplatSink& sink) { return addressOf(&sink.bounds()); }));
  emscripten::constant("batchSplats", PlaneWindow::kCapacity);
}

}  // namespace splatpack::bindings
