// Plain C exports. Every page that draws on WebGL2 fetches this module, and Embind would be half of that download.
#include <emscripten/em_macros.h>

#include <cstdint>
#include <vector>

#include "sort/depth_sorter.hpp"

using namespace splatpack;

/// Each call that takes an array reads it from the window, which the caller has sized and filled.
struct Sorter {
  Buffer<uint32_t> window;
  std::vector<Centres> sources;
  DepthSorter depths;
  /// The problem of the last call that failed.
  Problem problem;

  /// Records a failed status, and returns whether the call succeeded.
  bool note(const Status& status) {
    if (!status) problem = status.problem();
    return static_cast<bool>(status);
  }
};

extern "C" {

/// The sorter lasts as long as the WASM instance, which belongs to one worker.
EMSCRIPTEN_KEEPALIVE Sorter* createSorter() { return new Sorter; }

EMSCRIPTEN_KEEPALIVE const char* problemCode(const Sorter* sorter) { return sorter->problem.code; }
EMSCRIPTEN_KEEPALIVE const char* problemMessage(const Sorter* sorter) { return sorter->problem.message.c_str(); }

EMSCRIPTEN_KEEPALIVE bool reserveWindow(Sorter* sorter, uint32_t words) {
  return words <= sorter->window.size() || sorter->note(sorter->window.allocate(words));
}

EMSCRIPTEN_KEEPALIVE uint32_t* windowAddress(Sorter* sorter) { return sorter->window.data(); }

/// Ids are small, and are reused. A count of zero frees the source.
EMSCRIPTEN_KEEPALIVE bool resizeSource(Sorter* sorter, uint32_t id, uint32_t count) {
  if (id >= sorter->sources.size()) sorter->sources.resize(id + 1);
  return sorter->note(sorter->sources[id].allocate(count));
}

EMSCRIPTEN_KEEPALIVE bool setCentres(Sorter* sorter, uint32_t id, uint32_t first, uint32_t count, bool tight) {
  return sorter->note(sorter->sources[id].set(first, sorter->window.span().first(size_t{count} * 4), tight));
}

/// The window holds the runs, then the transforms.
EMSCRIPTEN_KEEPALIVE bool sortRuns(Sorter* sorter, uint32_t run_count, uint32_t transform_count, bool radial) {
  const auto* runs = reinterpret_cast<const SortRun*>(sorter->window.data());
  const auto* transforms = reinterpret_cast<const ViewTransform*>(runs + run_count);
  return sorter->note(sorter->depths.sort(sorter->sources, {runs, run_count}, {transforms, transform_count}, radial));
}

EMSCRIPTEN_KEEPALIVE const uint32_t* orderAddress(const Sorter* sorter) { return sorter->depths.order().data(); }
EMSCRIPTEN_KEEPALIVE uint32_t orderLength(const Sorter* sorter) { return sorter->depths.order().size(); }
}
