#pragma once

#include <cstdint>
#include <span>

#include "core/bytes.hpp"

namespace splatpack::accessor {

/// glTF's `componentType`.
enum ComponentType : uint32_t {
  kInt8 = 5120,
  kUint8 = 5121,
  kInt16 = 5122,
  kUint16 = 5123,
  kUint32 = 5125,
  kFloat = 5126,
};

/// Returns the size of one component, or zero for a type that glTF does not have.
constexpr uint32_t componentBytes(int64_t type) {
  if (type == kInt8 || type == kUint8) return 1;
  if (type == kInt16 || type == kUint16) return 2;
  return type == kUint32 || type == kFloat ? 4 : 0;
}

constexpr bool isIndexType(int64_t type) { return type == kUint8 || type == kUint16 || type == kUint32; }

/// Tightly packed unsigned integers of 1, 2 or 4 bytes, aligned to that size.
struct Indices {
  const void* data = nullptr;
  size_t count = 0;
  uint32_t bytes_each = 4;

  /// Calls `work` with the indices, as a span of their own integer type.
  template <typename Work>
  auto visit(const Work& work) const {
    if (bytes_each == 1) return work(std::span(static_cast<const uint8_t*>(data), count));
    if (bytes_each == 2) return work(std::span(static_cast<const uint16_t*>(data), count));
    return work(std::span(static_cast<const uint32_t*>(data), count));
  }
};

/// Calls `work` with `bytes`. Common element sizes are passed as compile-time constants, so that copying an element
/// compiles to a few moves.
template <typename Work>
void withElementBytes(size_t bytes, const Work& work) {
  switch (bytes) {
    case 4:
      return work(std::integral_constant<size_t, 4>{});
    case 6:
      return work(std::integral_constant<size_t, 6>{});
    case 8:
      return work(std::integral_constant<size_t, 8>{});
    case 12:
      return work(std::integral_constant<size_t, 12>{});
    case 16:
      return work(std::integral_constant<size_t, 16>{});
    default:
      return work(bytes);
  }
}

/// This is a loop because WASM's memory.copy calls out of the module, which costs more than copying a few bytes.
inline void copyElement(uint8_t* to, const uint8_t* from, size_t bytes) {
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t at = 0; at < bytes; at++) to[at] = from[at];
}

template <size_t kBytes>
void copyElement(uint8_t* to, const uint8_t* from, std::integral_constant<size_t, kBytes> /*bytes*/) {
  std::memcpy(to, from, kBytes);
}

}  // namespace splatpack::accessor
