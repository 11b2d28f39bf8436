#pragma once

#include <limits>

#include "core/simd.hpp"

namespace splatpack {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr int kMantissaBits = 23;
inline constexpr int32_t kExponentBias = 127;

/// 2ⁿ, for n from -126 to 127.
inline Float4 powerOfTwo(Int4 n) { return fromBits((n + kExponentBias) << kMantissaBits); }

/// floor(log2 a), for positive a.
inline Int4 exponentOf(Float4 a) { return (bitsOf(a) >> kMantissaBits) - kExponentBias; }

// ln 2 in two parts. The first has few enough bits that its product with an exponent is exact.
inline constexpr float kLn2High = 0.693359375F;
inline constexpr float kLn2Low = -2.12194440e-4F;

/// Within two units in the last place. Zero under -87, and at most e⁸⁸. NaN stays NaN.
inline Float4 exp(Float4 a) {
  const Float4 x = min(max(a, -87.0F), 88.0F);
  const Float4 shifted = x * 1.44269504F + kRoundingMagic;
  const Float4 n = shifted - kRoundingMagic;
  const Float4 r = x - n * kLn2High - n * kLn2Low;
  // Taylor's series, in two halves that the processor runs side by side.
  const Float4 r2 = r * r;
  const Float4 low = 0.5F + r * (1.0F / 6) + r2 * (1.0F / 24);
  const Float4 high = 1.0F / 120 + r * (1.0F / 720) + r2 * (1.0F / 5040);
  const Float4 series = 1.0F + (r + r2 * (low + r2 * r * high));
  const Float4 result = series * powerOfTwo(bitsOf(shifted));
  return fromBits(bitsOf(result) & ~(a < -87.0F));
}

/// The natural logarithm of |a|. -∞ for zero and subnormals; NaN and ∞ stay.
inline Float4 log(Float4 a) {
  const Float4 x = abs(a);
  // x = m·2ⁿ with m between 1/√2 and √2; then ln m = 2·atanh(s).
  const Int4 n = shiftSigned(bitsOf(x) - bitsOf(Float4(0.70710678F)), kMantissaBits);
  const Float4 m = fromBits(bitsOf(x) - (n << kMantissaBits));
  const Float4 s = (m - 1.0F) / (m + 1.0F);
  const Float4 s2 = s * s;
  const Float4 tail = s * s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7 + s2 * (2.0F / 9))));
  const Float4 result = toFloat(n) * kLn2High + (s + s + (tail + toFloat(n) * kLn2Low));
  return select(x < std::numeric_limits<float>::min(), Float4(-kInfinity), select(x < kInfinity, result, x));
}

inline Float4 sigmoid(Float4 a) {
  // The exponential stops at e⁸⁸, so the mask is what makes -∞ give zero.
  return fromBits(bitsOf(1.0F / (1.0F + exp(-a))) & ~(a < -87.0F));
}

inline constexpr float kLargestHalf = 65504.0F;
inline constexpr int kHalfShift = kMantissaBits - 10;
inline constexpr int32_t kHalfRebias = (kExponentBias - 15) << kMantissaBits;

/// The nearest f16, ties to even, in the low 16 bits. Saturates, and never gives an infinity or a NaN.
inline Int4 toHalf(Float4 a) {
  const Float4 x = min(kLargestHalf, abs(a));
  const Int4 odd = (bitsOf(x) >> kHalfShift) & 1;
  const Int4 normal = (bitsOf(x) + ((1 << (kHalfShift - 1)) - 1 - kHalfRebias) + odd) >> kHalfShift;
  // The unit in the last place of 0.5 is 2⁻²⁴, which is also the step of subnormal halves. So this addition rounds `x`
  // to a subnormal half.
  const Int4 subnormal = bitsOf(x + 0.5F) - bitsOf(Float4(0.5F));
  return select(x < 0x1p-14F, subnormal, normal) | (signOf(a) >> 16);
}

/// The f16 in the low 16 bits; the high ones are ignored.
inline Float4 fromHalf(Int4 half) {
  const Int4 magnitude = half & 0x7FFF;
  const Int4 special = (magnitude > 0x7BFF) & bitsOf(Float4(kInfinity));
  const Float4 normal = fromBits(((magnitude << kHalfShift) + kHalfRebias) | special);
  return flipSign(select(magnitude < 0x400, toFloat(magnitude) * 0x1p-24F, normal), (half & 0x8000) << 16);
}

/// The largest value of a field of `bits` bits, which is also its mask.
constexpr int32_t largestCode(int bits) { return (1 << bits) - 1; }

/// Quantizes `t`, from 0 to 1, to a field of `bits` bits.
inline Int4 toCode(Float4 t, int bits) {
  return roundToInt(clamp(t, 0.0F, 1.0F) * static_cast<float>(largestCode(bits)));
}

/// Decodes the field of `bits` bits at `shift` to a value from 0 to 1.
inline Float4 fromCode(Int4 word, int shift, int bits) {
  return toFloat((word >> shift) & largestCode(bits)) / static_cast<float>(largestCode(bits));
}

}  // namespace splatpack
