#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>

#include "common.hpp"

// For modules whose kernels run synchronously in one scratch block, which js/gltf/kernel-module.ts lays out.
namespace splatpack::bindings {

template <typename T>
T* at(uint32_t address) {
  return reinterpret_cast<T*>(static_cast<uintptr_t>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <typename T>
std::span<T> at(uint32_t address, uint32_t count) {
  return {at<T>(address), count};
}

/// Allocates memory that lasts as long as the instance. Returns its address, or 0 on failure.
inline uint32_t reserve(uint32_t bytes) { return addressOf(std::malloc(bytes)); }

inline void bindScratch() { emscripten::function("reserve", &reserve); }

}  // namespace splatpack::bindings
