#include <bit>

#include "core/bytes.hpp"
#include "core/simd_math.hpp"
#include "splat/layouts.hpp"
#include "splat/rows.hpp"

namespace splatpack {
namespace {

constexpr float kCutOffUnits = 1024;
constexpr float kLargestCutOff = 32767;
constexpr float kLargestCode = 127;
/// A step is an f32 with three bits of mantissa, from 2⁻²⁴ up.
constexpr int kStepShift = kMantissaBits - 3;
constexpr int32_t kStepBias = (kExponentBias - 24) << 3;
constexpr size_t kRangeCodeByte = 6;

/// Returns the code of the smallest step with which `peak` fits.
Int4 encodeRange(Float4 peak) {
  const Int4 rounded_up = (bitsOf(peak * (1 / kLargestCode)) + largestCode(kStepShift)) >> kStepShift;
  return clamp(rounded_up - kStepBias, 0, 255);
}

Int4 encodeCutOff(Float4 color) {
  const Float4 cut_off = color - clamp(color, 0.0F, kColorRange);
  return roundToInt(clamp(cut_off * kCutOffUnits, -kLargestCutOff, kLargestCutOff)) & 0xFFFF;
}

/// Eight values from `first` on, as 16-bit codes; zero past the row's end.
template <size_t kValues>
v128_t quantizeEight(const uint8_t* row, size_t first, Float4 inverse_step) {
  const auto four = [&](size_t at) { return at < kValues ? roundToInt(Float4::load(row + 4 * at) * inverse_step) : 0; };
  return wasm_i16x8_narrow_i32x4(four(first).v, four(first + 4).v);
}

/// Codes past a row's end spill into the next splat, which then overwrites them. Where a row ends in padding
/// (degree 2), its length is a multiple of four, so what spills is zero.
template <int kDegree>
void encodeRows(const Block& block, const uint8_t* headers, const Column& inverse_steps, uint8_t* out) {
  constexpr size_t kValues = shValues(kDegree);
  const size_t count = block.count;
  const size_t stride = block.sh_stride;
  const uint8_t* row = block.sh_rows;
  for (size_t i = 0; i < count; ++i, row += stride, out += sh8Stride(kDegree)) {
    const Float4 inverse = inverse_steps[i];
    store(out, load<uint64_t>(headers + 8 * i));
#pragma GCC unroll 3
    for (size_t k = 0; k < kValues; k += 16) {
      const v128_t codes =
          wasm_i8x16_narrow_i16x8(quantizeEight<kValues>(row, k, inverse), quantizeEight<kValues>(row, k + 8, inverse));
      wasm_v128_store(out + kSh8HeaderBytes + k, codes);
    }
  }
}

}  // namespace

void encodeSh8(const Block& block, uint8_t* plane) {
  if (block.sh_degree == 0) return;
  uint8_t headers[8 * kBlockSplats];
  Column inverse_steps;
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [r, g, b] = block.color.load(i);
    const Float4 peak = block.sh_peak.load(i);
    const Int4 range = encodeRange(peak);
    storePairs(headers + 8 * i, encodeCutOff(r) | encodeCutOff(g) << 16, encodeCutOff(b) | range << 16);
    // If the peak is too large for the largest step, the whole row is scaled down, which keeps the codes in range.
    inverse_steps.store(i, 1.0F / max(fromBits((range + kStepBias) << kStepShift), peak * (1 / kLargestCode)));
  }
  if (block.sh_degree == 1) encodeRows<1>(block, headers, inverse_steps, plane);
  if (block.sh_degree == 2) encodeRows<2>(block, headers, inverse_steps, plane);
  if (block.sh_degree == 3) encodeRows<3>(block, headers, inverse_steps, plane);
}

void decodeSh8(const uint8_t* plane, int degree, Block& block) {
  if (degree == 0) return;
  const size_t kept = shCoefficients(block.sh_degree);
  float* out = block.ownShRows();
  for (size_t i = 0; i < block.count; ++i, plane += sh8Stride(degree)) {
    const auto step = std::bit_cast<float>((plane[kRangeCodeByte] + kStepBias) << kStepShift);
    for (size_t channel = 0; channel < 3; ++channel, out += kept) {
      block.color[channel][i] += static_cast<float>(load<int16_t>(plane + 2 * channel)) / kCutOffUnits;
      const uint8_t* codes = plane + kSh8HeaderBytes + channel * shCoefficients(degree);
      for (size_t k = 0; k < kept; k += 4)
        (toFloat(shiftSigned(Int4::loadBytes(codes + k) << 24, 24)) * step).store(out + k);
    }
  }
}

}  // namespace splatpack
