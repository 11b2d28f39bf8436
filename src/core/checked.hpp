#pragma once

#include <cstdint>
#include <limits>

// Arithmetic on sizes from a file. It saturates, so an overflow fails any later comparison with a real size.
namespace splatpack {

inline constexpr uint64_t kOverflow = std::numeric_limits<uint64_t>::max();

constexpr uint64_t checkedAdd(uint64_t a, uint64_t b) {
  uint64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? kOverflow : sum;
}

constexpr uint64_t checkedMultiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? kOverflow : product;
}

template <typename T>
constexpr T roundUp(T value, T multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace splatpack
