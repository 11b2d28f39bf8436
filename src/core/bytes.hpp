#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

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

/// The bytes of a value, for a file or a message.
template <typename T>
  requires std::is_trivially_copyable_v<T>
Bytes bytesOfValue(const T& value) {
  return {reinterpret_cast<const uint8_t*>(&value), sizeof value};
}

template <typename T>
auto asBytes(std::span<T> values) {
  using Byte = std::conditional_t<std::is_const_v<T>, const uint8_t, uint8_t>;
  return std::span<Byte>(reinterpret_cast<Byte*>(values.data()), values.size_bytes());
}

inline Bytes asBytes(std::string_view text) { return asBytes(std::span(text)); }
inline std::string_view asText(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

}  // namespace splatpack
