#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace splatpack {

static_assert(std::endian::native == std::endian::little, "Files and GPU planes are read as little-endian");

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

/// Reads a little-endian value at any alignment.
template <typename T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

}  // namespace splatpack
