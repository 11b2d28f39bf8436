#pragma once

#include <bit>
#include <cmath>
#include <numbers>

#include "core/bytes.hpp"
#include "core/simd_math.hpp"
#include "splat/sanitize.hpp"

// Steps that the writers of several file types share.
namespace splatpack {

/// e to this is as good as flat. Types that fit a range to their scales stop here, so that the range stays finite.
inline constexpr float kFlatLogScale = -20;

/// Brings values into the range of a field, and counts those that lay outside it.
struct Clamps {
  enum Attribute { kPosition, kScale, kColor, kOpacity, kSh, kAttributeCount };

  std::array<uint64_t, kAttributeCount> counts{};

  /// A value within `slack` of the range is off by no more than rounding, and is not counted.
  Float4 limit(Attribute attribute, Float4 value, float low, float high, float slack = 0) {
    counts[attribute] += std::popcount(laneBits((value < low - slack) | (value > high + slack)));
    return clamp(value, low, high);
  }

  /// The nearest byte.
  Int4 byte(Attribute attribute, Float4 code) { return roundToInt(limit(attribute, code, 0, 255, 0.5F)); }

  /// Counts, and leaves to the caller, the SH values of a greater magnitude than `largest`.
  void countSh(const Block& block, float largest) {
    for (size_t splat = 0; splat < block.count; ++splat) {
      if (block.sh_peak[splat] <= largest) continue;
      for (size_t i = 0; i < shValues(block.sh_degree); ++i) {
        counts[kSh] += std::fabs(load<float>(block.shRow(splat) + i * sizeof(float))) > largest;
      }
    }
  }
};

/// Widens the bounds of a grid of positions. Splats that cannot be seen do not count, and are clamped to it.
inline void growVisibleBounds(const Block& block, Bounds& bounds) {
  for (size_t axis = 0; axis < 3; ++axis) {
    Float4 low = bounds.min[axis];
    Float4 high = bounds.max[axis];
    for (size_t i = 0; i < block.count; i += 4) {
      const Float4 at = block.position[axis].load(i);
      low = select(block.isVisible(i), min(low, at), low);
      high = select(block.isVisible(i), max(high, at), high);
    }
    bounds.min[axis] = minLane(low);
    bounds.max[axis] = maxLane(high);
  }
}

/// The degree-0 SH coefficient of a base colour, kept finite.
inline Float4 toDc(Float4 color, Clamps& clamps) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  return clamps.limit(Clamps::kColor, (color - 0.5F) / kShC0, -kLargest, kLargest);
}

inline Lanes<4> scalarFirst(const Lanes<4>& xyzw) { return {xyzw[3], xyzw[0], xyzw[1], xyzw[2]}; }

/// A unit quaternion without its largest component, which is made positive. The others are scaled to lie within ±1.
struct SmallestThree {
  Int4 largest = 0;
  Lanes<3> others;

  explicit SmallestThree(const Lanes<4>& q) {
    Float4 best = q[0];
    for (int i = 1; i < 4; ++i) {
      const Int4 wins = abs(q[i]) > abs(best);
      best = select(wins, q[i], best);
      largest = select(wins, Int4(i), largest);
    }
    for (int i = 0; i < 3; ++i) {
      others[i] = flipSign(select(largest > i, q[i], q[i + 1]), signOf(best)) * std::numbers::sqrt2_v<float>;
    }
  }

  /// One of the others, as an unsigned field.
  Int4 code(size_t index, int bits) const { return toCode(others[index] * 0.5F + 0.5F, bits); }
};

/// Four bytes in each lane, `a` first in memory.
inline Int4 packBytes(Int4 a, Int4 b, Int4 c, Int4 d) { return a | b << 8 | c << 16 | d << 24; }

/// Base colour and α over 255, as .splat and .ksplat have them.
inline Int4 packColor(const Block& block, size_t splat, Clamps& clamps) {
  const auto channel = [&](size_t c) { return clamps.byte(Clamps::kColor, block.color[c].load(splat) * 255.0F); };
  return packBytes(channel(0), channel(1), channel(2),
                   clamps.byte(Clamps::kOpacity, block.opacity.load(splat) * 255.0F));
}

/// Stores each lane as a byte, saturating.
inline void storeBytes(uint8_t* to, Int4 lanes) {
  const v128_t halves = wasm_i16x8_narrow_i32x4(lanes.v, lanes.v);
  store(to, Int4(wasm_u8x16_narrow_i16x8(halves, halves)).lane<0>());
}

/// Stores the low 16 bits of each lane.
inline void storeShorts(void* to, Int4 lanes) {
  store(to, wasm_i64x2_extract_lane(wasm_i16x8_shuffle(lanes.v, lanes.v, 0, 2, 4, 6, 0, 2, 4, 6), 0));
}

/// Widens four signed 16-bit numbers.
inline Int4 loadShorts(const void* from) { return Int4(wasm_i32x4_load16x4(from)); }

}  // namespace splatpack
