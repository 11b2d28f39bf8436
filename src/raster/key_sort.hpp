#pragma once

#include <cstdint>
#include <span>

#include "core/simd.hpp"

namespace splatpack::raster {

struct Keyed {
  uint32_t key;
  uint32_t index;
};

/// Converts floats to unsigned keys that sort in the same order.
inline Int4 keyOf(Float4 value) { return bitsOf(value) ^ (shiftSigned(bitsOf(value), 31) | INT32_MIN); }

/// A stable radix sort. `spare` is at least as long as `items`; the result lies in one of the two.
std::span<Keyed> sortByKey(std::span<Keyed> items, std::span<Keyed> spare);

}  // namespace splatpack::raster
