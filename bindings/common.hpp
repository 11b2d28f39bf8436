#pragma once

#include <emscripten/bind.h>

#include <cstdint>
#include <string>

#include "core/result.hpp"

namespace splatpack::bindings {

/// What a fallible binding returns; `check()` in js/runtime/wasm.ts throws it. An empty code means success.
struct RawProblem {
  std::string code;
  std::string path;
  std::string message;
};

inline RawProblem marshal(const Problem& problem) { return {problem.code, problem.path, problem.message}; }

template <typename T>
RawProblem marshal(const Result<T>& result) {
  return result ? RawProblem{} : marshal(result.problem());
}

inline void bindProblem() {
  emscripten::value_object<RawProblem>("RawProblem")
      .field("code", &RawProblem::code)
      .field("path", &RawProblem::path)
      .field("message", &RawProblem::message);
}

/// An offset into the heap, which JavaScript may keep across calls.
inline uint32_t addressOf(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

}  // namespace splatpack::bindings
