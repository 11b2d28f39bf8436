// What the renderer keeps of a scene with SH: the planes of "Colour on the GPU" in docs/layouts.md.
#include "core/bytes.hpp"
#include "core/simd_math.hpp"
#include "splat/layouts.hpp"

namespace splatpack {
namespace {

constexpr int kCodeBits = 5;
/// A little under 15.5, so that a group's largest value still rounds to 15.
constexpr float kLargestCode = 15.49F;
/// A step is an f32 with four bits of mantissa, from 2⁻¹⁴ up.
constexpr int kStepShift = kMantissaBits - 4;
constexpr int32_t kStepBias = (kExponentBias - 14) << 4;

constexpr float kMiddleColor = 0.5F;
constexpr float kLargestBaseCode = 511;
constexpr int kBaseCodeBits = 10;

struct Group {
  /// Lane `j` has coefficient `j` of each vector, the first vector's in its lowest bits.
  Int4 codes;
  /// The same in every lane.
  Int4 range;
};

template <size_t kVectors>
Group quantize(const Lanes<kVectors>& values) {
  Float4 peak = abs(values[0]);
  for (size_t i = 1; i < kVectors; ++i) peak = max(peak, abs(values[i]));
  peak = max(peak, shuffle<2, 3, 0, 1>(peak, peak));
  peak = max(peak, shuffle<1, 0, 3, 2>(peak, peak));
  const Float4 least_step = peak * (1 / kLargestCode);
  const Int4 range = clamp(((bitsOf(least_step) + largestCode(kStepShift)) >> kStepShift) - kStepBias, 0, 255);
  // A peak past the greatest step shrinks its whole group to fit.
  const Float4 inverse_step = 1.0F / max(fromBits((range + kStepBias) << kStepShift), least_step);
  Int4 codes = 0;
#pragma GCC unroll 6
  for (size_t i = 0; i < kVectors; ++i) {
    codes = codes | (roundToInt(values[i] * inverse_step) & largestCode(kCodeBits)) << static_cast<int>(kCodeBits * i);
  }
  return {codes, range};
}

Float4 loadFour(const uint8_t* row, size_t value) { return Float4::load(row + sizeof(float) * value); }
Float4 loadThree(const uint8_t* row, size_t value) {
  return fromBits(Int4::load(row + sizeof(float) * value) & Int4(-1, -1, -1, 0));
}

/// Four words, each with two bits of the range code above its six codes.
Int4 wordsOf(const Lanes<6>& values) {
  const auto [codes, range] = quantize(values);
  return codes | (range * Int4(1 << 30, 1 << 28, 1 << 26, 1 << 24) & (3 << 30));
}

/// Bands 1 and 2 of a row that has `channel` values in each channel.
Int4 encodeLowBands(const uint8_t* row, size_t channel) {
  return wordsOf({loadFour(row, 0), loadFour(row, 4), loadFour(row, channel), loadFour(row, channel + 4),
                  loadFour(row, 2 * channel), loadFour(row, 2 * channel + 4)});
}

Int4 encodeThirdBand(const uint8_t* row) {
  return wordsOf({loadFour(row, 8), loadThree(row, 12), loadFour(row, 23), loadThree(row, 27), loadFour(row, 38),
                  loadThree(row, 42)});
}

/// Four halves of a word: three coefficients, then the range code.
v128_t encodeOnlyBand(const uint8_t* row) {
  const auto [codes, range] = quantize<3>({loadThree(row, 0), loadThree(row, 3), loadThree(row, 6)});
  const Int4 halves = shuffle<0, 1, 2, 4>(codes, range);
  return wasm_u16x8_narrow_i32x4(halves.v, halves.v);
}

}  // namespace

void encodeSh5(const Block& block, uint8_t* plane) {
  const int degree = block.sh_degree;
  for (size_t i = 0; i < block.count; ++i, plane += sh5Stride(degree)) {
    const uint8_t* row = block.shRow(i);
    if (degree == 1) wasm_v128_store(plane, encodeOnlyBand(row));
    if (degree >= 2) encodeLowBands(row, shCoefficients(degree)).store(plane);
    if (degree == 3) encodeThirdBand(row).store(plane + 16);
  }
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
