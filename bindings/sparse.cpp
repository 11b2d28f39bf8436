#include "accessor/sparse.hpp"

#include "scratch.hpp"

namespace splatpack::bindings {
namespace {

uint32_t firstUnsorted(uint32_t indices, uint32_t count, uint32_t index_bytes) {
  return accessor::firstUnsorted({at<void>(indices), count, index_bytes});
}

void clear(uint32_t address, uint32_t bytes) { std::memset(at<void>(address), 0, bytes); }

void scatter(uint32_t indices, uint32_t count, uint32_t index_bytes, uint32_t values, uint32_t element_bytes,
             uint32_t first, uint32_t elements, uint32_t bytes) {
  accessor::scatter({at<void>(indices), count, index_bytes}, at<uint8_t>(values), element_bytes, first,
                    at<uint8_t>(elements, bytes));
}

void addWeighted(uint32_t indices, uint32_t count, uint32_t index_bytes, uint32_t values, uint32_t components,
                 float weight, uint32_t first, uint32_t width, uint32_t sums, uint32_t floats) {
  accessor::addWeightedSparse({at<void>(indices), count, index_bytes}, at<float>(values), components, weight, first,
                              width, at<float>(sums, floats));
}

uint32_t sparsify(uint32_t elements, uint32_t bytes, uint32_t element_bytes, uint32_t first, uint32_t indices) {
  return accessor::sparsify(at<uint8_t>(elements, bytes), element_bytes, first, at<uint32_t>(indices));
}

}  // namespace

EMSCRIPTEN_BINDINGS(sparse) {
  bindScratch();
  emscripten::function("firstUnsorted", &firstUnsorted);
  emscripten::function("clear", &clear);
  emscripten::function("scatter", &scatter);
  emscripten::function("addWeighted", &addWeighted);
  emscripten::function("sparsify", &sparsify);
}

}  // namespace splatpack::bindings
