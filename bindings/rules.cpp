#include "accessor/rules.hpp"

#include "scratch.hpp"

namespace splatpack::bindings {
namespace {

bool holds(uint32_t rule, uint32_t elements, uint32_t count, uint32_t stride) {
  return accessor::holds(static_cast<accessor::Rule>(rule), at<float>(elements), count, stride);
}

uint32_t influenceFaults(uint32_t arrays, uint32_t count, uint32_t sets, uint32_t joint_count) {
  return accessor::influenceFaults(at<float>(arrays), count, sets, joint_count);
}

}  // namespace

EMSCRIPTEN_BINDINGS(rules) {
  bindScratch();
  emscripten::function("holds", &holds);
  emscripten::function("influenceFaults", &influenceFaults);
}

}  // namespace splatpack::bindings
