#pragma once

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#else
#define SIMDE_WASM_SIMD128_ENABLE_NATIVE_ALIASES
#include <simde/wasm/simd128.h>
#endif

#include <cstdint>

// Four lanes with operators, so that kernels read as maths. Loads and stores take any alignment.
namespace splatpack {

/// Four 32-bit integers, or the mask that a comparison gives. Arithmetic wraps.
struct Int4 {
  v128_t v;

  Int4() = default;
  explicit Int4(v128_t lanes) : v(lanes) {}
  Int4(int32_t value) : v(wasm_i32x4_splat(value)) {}
  Int4(int32_t a, int32_t b, int32_t c, int32_t d) : v(wasm_i32x4_make(a, b, c, d)) {}

  static Int4 load(const void* from) { return Int4(wasm_v128_load(from)); }
  /// Widens four unsigned bytes.
  static Int4 loadBytes(const uint8_t* from) {
    return Int4(wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from))));
  }
  void store(void* to) const { wasm_v128_store(to, v); }
  template <int kLane>
  int32_t lane() const {
    return wasm_i32x4_extract_lane(v, kLane);
  }

  friend Int4 operator+(Int4 a, Int4 b) { return Int4(wasm_i32x4_add(a.v, b.v)); }
  friend Int4 operator-(Int4 a, Int4 b) { return Int4(wasm_i32x4_sub(a.v, b.v)); }
  friend Int4 operator*(Int4 a, Int4 b) { return Int4(wasm_i32x4_mul(a.v, b.v)); }
  friend Int4 operator&(Int4 a, Int4 b) { return Int4(wasm_v128_and(a.v, b.v)); }
  friend Int4 operator|(Int4 a, Int4 b) { return Int4(wasm_v128_or(a.v, b.v)); }
  friend Int4 operator^(Int4 a, Int4 b) { return Int4(wasm_v128_xor(a.v, b.v)); }
  friend Int4 operator~(Int4 a) { return Int4(wasm_v128_not(a.v)); }
  friend Int4 operator<<(Int4 a, int bits) { return Int4(wasm_i32x4_shl(a.v, bits)); }
  /// Shifts zeros in; `shiftSigned` keeps the sign.
  friend Int4 operator>>(Int4 a, int bits) { return Int4(wasm_u32x4_shr(a.v, bits)); }
  friend Int4 operator==(Int4 a, Int4 b) { return Int4(wasm_i32x4_eq(a.v, b.v)); }
  friend Int4 operator<(Int4 a, Int4 b) { return Int4(wasm_i32x4_lt(a.v, b.v)); }
  friend Int4 operator>(Int4 a, Int4 b) { return Int4(wasm_i32x4_gt(a.v, b.v)); }
};

struct Float4 {
  v128_t v;

  Float4() = default;
  explicit Float4(v128_t lanes) : v(lanes) {}
  Float4(float value) : v(wasm_f32x4_splat(value)) {}
  Float4(float a, float b, float c, float d) : v(wasm_f32x4_make(a, b, c, d)) {}

  static Float4 load(const void* from) { return Float4(wasm_v128_load(from)); }
  void store(void* to) const { wasm_v128_store(to, v); }
  template <int kLane>
  float lane() const {
    return wasm_f32x4_extract_lane(v, kLane);
  }

  friend Float4 operator+(Float4 a, Float4 b) { return Float4(wasm_f32x4_add(a.v, b.v)); }
  friend Float4 operator-(Float4 a, Float4 b) { return Float4(wasm_f32x4_sub(a.v, b.v)); }
  friend Float4 operator*(Float4 a, Float4 b) { return Float4(wasm_f32x4_mul(a.v, b.v)); }
  friend Float4 operator/(Float4 a, Float4 b) { return Float4(wasm_f32x4_div(a.v, b.v)); }
  friend Float4 operator-(Float4 a) { return Float4(wasm_f32x4_neg(a.v)); }
  friend Int4 operator==(Float4 a, Float4 b) { return Int4(wasm_f32x4_eq(a.v, b.v)); }
  friend Int4 operator<(Float4 a, Float4 b) { return Int4(wasm_f32x4_lt(a.v, b.v)); }
  friend Int4 operator<=(Float4 a, Float4 b) { return Int4(wasm_f32x4_le(a.v, b.v)); }
  friend Int4 operator>(Float4 a, Float4 b) { return Int4(wasm_f32x4_gt(a.v, b.v)); }
  friend Int4 operator>=(Float4 a, Float4 b) { return Int4(wasm_f32x4_ge(a.v, b.v)); }
};

inline Int4 bitsOf(Float4 a) { return Int4(a.v); }
inline Float4 fromBits(Int4 a) { return Float4(a.v); }
inline Float4 toFloat(Int4 a) { return Float4(wasm_f32x4_convert_i32x4(a.v)); }
inline Int4 shiftSigned(Int4 a, int bits) { return Int4(wasm_i32x4_shr(a.v, bits)); }

inline bool any(Int4 mask) { return wasm_v128_any_true(mask.v); }
inline bool all(Int4 mask) { return wasm_i32x4_all_true(mask.v); }
/// Bit `i` is the sign of lane `i`.
inline uint32_t laneBits(Int4 mask) { return wasm_i32x4_bitmask(mask.v); }
inline Int4 select(Int4 mask, Int4 yes, Int4 no) { return Int4(wasm_v128_bitselect(yes.v, no.v, mask.v)); }
inline Float4 select(Int4 mask, Float4 yes, Float4 no) { return Float4(wasm_v128_bitselect(yes.v, no.v, mask.v)); }

inline Int4 min(Int4 a, Int4 b) { return Int4(wasm_i32x4_min(a.v, b.v)); }
inline Int4 max(Int4 a, Int4 b) { return Int4(wasm_i32x4_max(a.v, b.v)); }
inline Int4 clamp(Int4 a, Int4 low, Int4 high) { return min(max(a, low), high); }

// WASM's pseudo-minimum and pseudo-maximum take one instruction on x86, and the IEEE forms take eight. If either
// argument is NaN, they return `a`.
inline Float4 min(Float4 a, Float4 b) { return Float4(wasm_f32x4_pmin(a.v, b.v)); }
inline Float4 max(Float4 a, Float4 b) { return Float4(wasm_f32x4_pmax(a.v, b.v)); }
/// A NaN becomes `low`.
inline Float4 clamp(Float4 a, Float4 low, Float4 high) { return min(high, max(low, a)); }
inline Float4 abs(Float4 a) { return Float4(wasm_f32x4_abs(a.v)); }
inline Float4 sqrt(Float4 a) { return Float4(wasm_f32x4_sqrt(a.v)); }
inline Float4 floor(Float4 a) { return Float4(wasm_f32x4_floor(a.v)); }
inline Float4 lerp(Float4 a, Float4 b, Float4 t) { return a + (b - a) * t; }
inline Int4 signOf(Float4 a) { return bitsOf(a) & INT32_MIN; }
/// Negates the lanes in which `sign` has its top bit set.
inline Float4 flipSign(Float4 a, Int4 sign) { return fromBits(bitsOf(a) ^ sign); }

/// Adding this leaves a float's nearest integer in its low bits, for magnitudes under 2²².
inline constexpr float kRoundingMagic = 12582912.0F;

/// The nearest integer, ties to even, for magnitudes under 2²². WASM's own conversion saturates, which is slow on x86.
inline Int4 roundToInt(Float4 a) { return bitsOf(a + kRoundingMagic) - bitsOf(Float4(kRoundingMagic)); }

/// Lanes 0 to 3 are `a`'s, 4 to 7 are `b`'s.
template <int kX, int kY, int kZ, int kW, typename Vector>
Vector shuffle(Vector a, Vector b) {
  return Vector(wasm_i32x4_shuffle(a.v, b.v, kX, kY, kZ, kW));
}

template <typename Vector>
void transpose(Vector& a, Vector& b, Vector& c, Vector& d) {
  const Vector ab_low = shuffle<0, 4, 1, 5>(a, b);
  const Vector ab_high = shuffle<2, 6, 3, 7>(a, b);
  const Vector cd_low = shuffle<0, 4, 1, 5>(c, d);
  const Vector cd_high = shuffle<2, 6, 3, 7>(c, d);
  a = Vector(wasm_i64x2_shuffle(ab_low.v, cd_low.v, 0, 2));
  b = Vector(wasm_i64x2_shuffle(ab_low.v, cd_low.v, 1, 3));
  c = Vector(wasm_i64x2_shuffle(ab_high.v, cd_high.v, 0, 2));
  d = Vector(wasm_i64x2_shuffle(ab_high.v, cd_high.v, 1, 3));
}

template <typename Vector>
auto minLane(Vector a) {
  a = min(a, shuffle<2, 3, 0, 1>(a, a));
  return min(a, shuffle<1, 0, 3, 2>(a, a)).template lane<0>();
}

template <typename Vector>
auto maxLane(Vector a) {
  a = max(a, shuffle<2, 3, 0, 1>(a, a));
  return max(a, shuffle<1, 0, 3, 2>(a, a)).template lane<0>();
}

}  // namespace splatpack
