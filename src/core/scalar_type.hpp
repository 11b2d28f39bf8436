#pragma once

#include <cstddef>
#include <cstdint>

namespace splatpack {

/// The type of one value in a column of a file.
enum class ScalarType : uint8_t { kNone, kI8, kU8, kI16, kU16, kI32, kU32, kF32, kF64, kI64, kU64, kF16 };

constexpr size_t sizeOf(ScalarType type) {
  constexpr uint8_t kSizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 2};
  return kSizes[static_cast<size_t>(type)];
}

}  // namespace splatpack
