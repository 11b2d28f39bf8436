#include "common.hpp"
using namespace splatpack;
bindings::RawProblem f(int a) {
  if (a) return bindings::marshal(Problem{code::kTruncated, "a", "b"});
  return {};
}
EMSCRIPTEN_BINDINGS(splat) {
  bindings::bindProblem();
  emscripten::function("f", &f);
}
