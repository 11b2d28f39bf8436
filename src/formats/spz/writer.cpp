#include "formats/spz/writer.hpp"

#include <algorithm>

#include "splat/rows.hpp"

namespace splatpack::spz {
namespace {

constexpr float kDcFactor = 0.15F;
constexpr float kLargestFixed = (1 << 23) - 1;
constexpr size_t kCentreBytes = 4 * sizeof(float);
constexpr size_t kMaxShValues = shValues(4);

/// Where a block's first splat goes in each array. Writing may touch 48 bytes past the last.
struct ArrayPointers {
  uint8_t* positions;
  uint8_t* alphas;
  uint8_t* colors;
  uint8_t* scales;
  uint8_t* rotations;
  uint8_t* sh;
};

struct ShBits {
  int first_degree;
  int higher_degrees;
};

/// Stores the low three bytes of each lane, and overwrites the next four bytes.
void storeThreeBytes(uint8_t* to, Int4 lanes) {
  Int4(wasm_i8x16_shuffle(lanes.v, lanes.v, 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0)).store(to);
}

Int4 packRotation(const Lanes<4>& xyzw) {
  const SmallestThree q(xyzw);
  Int4 word = q.largest;
  for (const Float4& other : q.others) word = word << 10 | ((other < 0.0F) & 0x200) | toCode(abs(other), 9);
  return word;
}

void writeSh(const Block& block, const ShBits& bits, uint8_t* out) {
  const size_t coefficients = shCoefficients(block.sh_degree);
  const size_t values = 3 * coefficients;
  int32_t steps[kMaxShValues + 4]{};
  float steps_in_one[kMaxShValues + 4]{};
  for (size_t i = 0; i < values; ++i) {
    steps[i] = 256 >> (i % coefficients < 3 ? bits.first_degree : bits.higher_degrees);
    steps_in_one[i] = 128 / static_cast<float>(steps[i]);
  }
  uint8_t codes[kMaxShValues + 4];
  for (size_t splat = 0; splat < block.count; ++splat) {
    for (size_t i = 0; i < values; i += 4) {
      const Int4 step = Int4::load(steps + i);
      const Float4 value = clamp(Float4::load(block.shRow(splat) + i * sizeof(float)), -1.0F, 1.0F);
      storeBytes(codes + i, roundToInt(value * Float4::load(steps_in_one + i)) * step + 128);
    }
    for (size_t k = 0; k < coefficients; ++k) {
      for (size_t channel = 0; channel < 3; ++channel) *out++ = codes[channel * coefficients + k];
    }
  }
}

void writeAttributes(const Block& block, const ShBits& bits, Clamps& clamps, const ArrayPointers& out) {
  for (size_t i = 0; i < block.count; i += 4) {
    const Float4 opacity = block.opacity.load(i);
    const auto color = [&](size_t c) {
      return clamps.byte(Clamps::kColor, (block.color[c].load(i) - 0.5F) * (255 * kDcFactor / kShC0) + 127.5F);
    };
    const auto scale = [&](size_t axis) {
      const Float4 code = (block.log_scale[axis].load(i) + 10.0F) * 16.0F;
      // A splat that was made invisible has a size of zero. Raising that to the minimum loses nothing, so it is not
      // counted as a clamp.
      return clamps.byte(Clamps::kScale, select(opacity > 0.0F, code, max(code, 0.0F)));
    };
    const auto [x, y, z] = block.position.load(i);
    const Float4 log_size = select(opacity > kFaintestOpacity, block.logSize(i), Float4(kInfinity));
    storeRows<Float4>(out.positions + kCentreBytes * i, kCentreBytes, {x, y, z, log_size});
    storeBytes(out.alphas + i, clamps.byte(Clamps::kOpacity, opacity * 255.0F));
    storeThreeBytes(out.colors + 3 * i, packBytes(color(0), color(1), color(2), 0));
    storeThreeBytes(out.scales + 3 * i, packBytes(scale(0), scale(1), scale(2), 0));
    packRotation(block.rotation.load(i)).store(out.rotations + 4 * i);
  }
  clamps.countSh(block, 1);
  writeSh(block, bits, out.sh);
}

}  // namespace

uint8_t* arrayIn(Encoder& encoder, size_t array) {
  constexpr size_t kBytesBefore[] = {0, 16, 17, 20, 23, 27};
  return encoder.bytes() + kBytesBefore[array] * Encoder::kWindowSplats;
}

void writeBatch(Encoder& encoder, int first_degree_bits, int higher_degree_bits, Bounds& visible) {
  size_t first = 0;
  encoder.encode([&](const Block& block, Clamps& clamps, uint8_t*) {
    const auto at = [&](size_t array, size_t stride) { return arrayIn(encoder, array) + first * stride; };
    writeAttributes(block, {first_degree_bits, higher_degree_bits}, clamps,
                    {at(0, kCentreBytes), at(1, 1), at(2, 3), at(3, 3), at(4, 4), at(5, shValues(block.sh_degree))});
    first += block.count;
    growVisibleBounds(block, visible);
    return 0;
  });
}

int chooseFractionalBits(float largest) {
  constexpr int kDefaultBits = 12;
  constexpr int kMaxBits = 23;
  // The number of steps that the default bits give a scene which extends one unit from its origin.
  constexpr float kMinSteps = 1 << kDefaultBits;
  const auto steps = [&](int bits) { return largest * static_cast<float>(1 << bits); };
  int bits = kDefaultBits;
  while (bits > 0 && steps(bits) > kLargestFixed) --bits;
  while (bits < kMaxBits && largest > 0 && steps(bits) < kMinSteps / 2) ++bits;
  return bits;
}

void fixPositions(Encoder& encoder, size_t count, int fractional_bits) {
  const auto unit = static_cast<float>(1 << fractional_bits);
  for (size_t i = 0; i < count; i += 4) {
    const Int4 real = Int4(0, 1, 2, 3) < static_cast<int32_t>(count - i);
    const Lanes<4> centres = loadRows<Float4>(encoder.bytes() + kCentreBytes * i, kCentreBytes);
    std::array<Int4, 4> codes{};
    Lanes<3> errors;
    for (size_t axis = 0; axis < 3; ++axis) {
      const Float4 steps = select(real, centres[axis], 0.0F) * unit;
      encoder.clamps().limit(Clamps::kPosition, select(centres[3] < kInfinity, steps, 0.0F), -kLargestFixed,
                             kLargestFixed);
      const Float4 within = clamp(steps, -kLargestFixed, kLargestFixed);
      // These magnitudes are too large for `roundToInt`.
      const Float4 fixed(wasm_f32x4_nearest(within.v));
      codes[axis] = Int4(wasm_i32x4_trunc_sat_f32x4(fixed.v));
      errors[axis] = (fixed - steps) / unit;
    }
    encoder.drift().add(errors, centres[3], real & (centres[3] < kInfinity));
    transpose(codes[0], codes[1], codes[2], codes[3]);
    for (size_t k = 0; k < 4; ++k) storeThreeBytes(encoder.bytes() + 9 * (i + k), codes[k]);
  }
}

}  // namespace splatpack::spz
