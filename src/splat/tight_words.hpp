#pragma once

#include "core/simd_math.hpp"
#include "splat/block.hpp"

// The two words of a position in the tight layout.
namespace splatpack::tight {

inline constexpr int kWideBits = 20;    // X and Z
inline constexpr int kNarrowBits = 19;  // Y
inline constexpr int kLowBitsOfY = 32 - kWideBits;
inline constexpr int kExponentShift = 27;
inline constexpr int32_t kMinExponent = -10;
inline constexpr int32_t kMaxExponent = 21;

/// Quantizes `d`, which lies within ±2^exponent, to a two's complement field of `bits` bits.
inline Int4 toField(Float4 d, Int4 exponent, int bits) {
  const auto limit = static_cast<float>(1 << (bits - 1));
  return roundToInt(clamp(d * powerOfTwo(bits - 1 - exponent), -limit, limit - 1)) & largestCode(bits);
}

inline Float4 fromField(Int4 field, Int4 exponent, int bits) {
  return toFloat(shiftSigned(field << (32 - bits), 32 - bits)) * powerOfTwo(exponent - (bits - 1));
}

inline std::array<Int4, 2> encodePosition(Float4 x, Float4 y, Float4 z) {
  const Float4 largest = max(abs(x), max(abs(y), abs(z)));
  const Int4 exponent = clamp(exponentOf(largest) + 1, kMinExponent, kMaxExponent);
  const Int4 field_y = toField(y, exponent, kNarrowBits);
  return {toField(x, exponent, kWideBits) | field_y << kWideBits, toField(z, exponent, kWideBits) |
                                                                      (field_y >> kLowBitsOfY) << kWideBits |
                                                                      (exponent - kMinExponent) << kExponentShift};
}

inline Lanes<3> decodePosition(Int4 first, Int4 second) {
  const Int4 exponent = (second >> kExponentShift) + kMinExponent;
  const Int4 field_y = first >> kWideBits | (second >> kWideBits) << kLowBitsOfY;
  return {fromField(first, exponent, kWideBits), fromField(field_y, exponent, kNarrowBits),
          fromField(second, exponent, kWideBits)};
}

}  // namespace splatpack::tight
