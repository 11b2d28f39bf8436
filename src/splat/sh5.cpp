// What the renderer keeps of a scene with SH: the planes of "Colour on the GPU" in docs/layouts.md.
#include <numbers>

#include "core/simd_math.hpp"
#include "splat/layouts.hpp"

namespace splatpack {
namespace {

constexpr int kLumaBits = 6;
constexpr int kOrangeBits = 5;
/// Degree 2 has no spare 16-bit word for the steps, so each coefficient gives up one bit of green to store them.
constexpr int greenBits(int degree) { return degree == 2 ? 4 : 5; }

/// A step is a multiple, from 1 to 16, of a power of two from 2⁻¹⁸ to 2⁻³.
constexpr int32_t kMinExponent = -18;
constexpr int kStepFieldBits = 4;

/// Values are clamped to this. It is far above the largest step, and a sum of three stays finite.
constexpr float kLargestValue = 1e30F;

constexpr float kMiddleColor = 0.5F;
constexpr float kLargestBaseCode = 511;
constexpr int kBaseCodeBits = 10;

/// Returns the largest magnitude that a signed field can take, in steps. It is just under the point that would round
/// past the last code.
constexpr float reachOf(int bits) { return static_cast<float>(1 << (bits - 1)) - 0.51F; }

/// A highlight is similar in red, green and blue. This rotation puts most of it in the first component, which gets the
/// most bits. A rotation does not change the size of errors.
Lanes<3> toLumaAndChroma(Float4 r, Float4 g, Float4 b) {
  constexpr float kRootHalf = std::numbers::sqrt2_v<float> / 2;
  constexpr float kRootThird = std::numbers::inv_sqrt3_v<float>;
  return {(r + g + b) * kRootThird, (r - b) * kRootHalf, (g + g - r - b) * (kRootHalf * kRootThird)};
}

struct Steps {
  /// For luma, orange and green.
  Float4 inverse;
  /// The exponent, followed by each step's multiple minus one.
  int32_t code;
};

template <int kDegree>
Steps fitSteps(Lanes<4> peaks) {
  transpose(peaks[0], peaks[1], peaks[2], peaks[3]);
  const Float4 inverse_reach(1 / reachOf(kLumaBits), 1 / reachOf(kOrangeBits), 1 / reachOf(greenBits(kDegree)), 0);
  const Float4 own = max(max(peaks[0], peaks[1]), max(peaks[2], peaks[3])) * inverse_reach;
  const Float4 pairs = max(own, shuffle<2, 3, 0, 1>(own, own));
  const Float4 max_step = max(pairs, shuffle<1, 0, 3, 2>(pairs, pairs));
  const Float4 min_step = kDegree == 2 ? max_step : own;

  const Int4 exponent =
      clamp(exponentOf(max_step) - (kStepFieldBits - 1), kMinExponent, kMinExponent + largestCode(kStepFieldBits));
  const Float4 below = min(floor(min_step * powerOfTwo(0 - exponent)), static_cast<float>(largestCode(kStepFieldBits)));
  const Int4 fields = roundToInt(below);
  const int32_t code = (exponent.lane<0>() - kMinExponent) | fields.lane<0>() << kStepFieldBits |
                       fields.lane<1>() << (2 * kStepFieldBits) | fields.lane<2>() << (3 * kStepFieldBits);
  // Values that are too large for the largest step are scaled down to fit.
  return {1.0F / max((below + 1.0F) * powerOfTwo(exponent), min_step), code};
}

/// Writes a 16-bit word for each coefficient. Eight bytes spill into the next row, which then overwrites them.
template <int kDegree>
void encodeRow(const uint8_t* row, uint8_t* out) {
  constexpr size_t kCoefficients = shCoefficients(kDegree);
  constexpr size_t kVectors = (kCoefficients + 3) / 4;
  std::array<Lanes<3>, kVectors> values;
  Lanes<4> peaks{0.0F, 0.0F, 0.0F, 0.0F};
#pragma GCC unroll 4
  for (size_t i = 0; i < kVectors; ++i) {
    const Int4 in_row = Int4(0, 1, 2, 3) < static_cast<int32_t>(kCoefficients - 4 * i);
    const auto channel = [&](size_t c) {
      const Float4 four = fromBits(Int4::load(row + sizeof(float) * (c * kCoefficients + 4 * i)) & in_row);
      return clamp(four, -kLargestValue, kLargestValue);
    };
    values[i] = toLumaAndChroma(channel(0), channel(1), channel(2));
    for (size_t c = 0; c < 3; ++c) peaks[c] = max(peaks[c], abs(values[i][c]));
  }

  const auto [inverse, steps] = fitSteps<kDegree>(peaks);
  const auto field = [](Float4 value, int bits) { return roundToInt(value) & largestCode(bits); };
#pragma GCC unroll 4
  for (size_t i = 0; i < kVectors; ++i) {
    const auto [luma, orange, green] = values[i];
    Int4 halves = field(luma * shuffle<0, 0, 0, 0>(inverse, inverse), kLumaBits) |
                  field(orange * shuffle<1, 1, 1, 1>(inverse, inverse), kOrangeBits) << kLumaBits |
                  field(green * shuffle<2, 2, 2, 2>(inverse, inverse), greenBits(kDegree)) << (kLumaBits + kOrangeBits);
    if (kDegree == 2) {
      halves = halves | (Int4(steps >> (4 * i)) * Int4(1 << 15, 1 << 14, 1 << 13, 1 << 12) & (1 << 15));
    } else if (i == kVectors - 1) {
      halves = halves | Int4(0, 0, 0, steps);
    }
    wasm_v128_store(out + 8 * i, wasm_u16x8_narrow_i32x4(halves.v, halves.v));
  }
}

template <int kDegree>
void encodeRows(const Block& block, uint8_t* plane) {
  for (size_t i = 0; i < block.count; ++i) encodeRow<kDegree>(block.shRow(i), plane + i * sh5Stride(kDegree));
}

}  // namespace

void encodeSh5(const Block& block, uint8_t* plane) {
  if (block.sh_degree == 1) encodeRows<1>(block, plane);
  if (block.sh_degree == 2) encodeRows<2>(block, plane);
  if (block.sh_degree == 3) encodeRows<3>(block, plane);
}

void encodeBaseColor(const Block& block, uint8_t* plane) {
  for (size_t i = 0; i < block.count; i += 4) {
    Lanes<3> color = block.color.load(i);
    for (Float4& channel : color) channel = channel - kMiddleColor;
    const Float4 peak = max(abs(color[0]), max(abs(color[1]), abs(color[2])));
    // The ranges reach 1, 2, 8 and 32. A comparison that holds gives -1.
    const Int4 range = 0 - ((peak > 1.0F) + (peak > 2.0F) + (peak > 8.0F));
    const Float4 inverse_reach = powerOfTwo(min(0, 1 - (range << 1)));
    const auto code = [&](Float4 channel) {
      return roundToInt(clamp(channel * inverse_reach, -1.0F, 1.0F) * kLargestBaseCode) & largestCode(kBaseCodeBits);
    };
    (code(color[0]) | code(color[1]) << kBaseCodeBits | code(color[2]) << (2 * kBaseCodeBits) | range << 30)
        .store(plane + 4 * i);
  }
}

}  // namespace splatpack
