#include "core/bytes.hpp"
#include "core/simd_math.hpp"
#include "splat/layouts.hpp"

namespace splatpack {

void encodeSh16(const Block& block, uint8_t* plane) {
  const size_t values = shValues(block.sh_degree);
  for (size_t i = 0; i < block.count; ++i, plane += sh16Stride(block.sh_degree)) {
    for (size_t k = 0; k < values; k += 4) {
      const Int4 halves = toHalf(Float4::load(block.shRow(i) + 4 * k));
      wasm_v128_store(plane + 2 * k, wasm_u16x8_narrow_i32x4(halves.v, halves.v));
    }
    // Zero the row's padding. If the row has none, the next row overwrites this.
    store<uint16_t>(plane + 2 * values, 0);
  }
}

void decodeSh16(const uint8_t* plane, int degree, Block& block) {
  const size_t kept = shCoefficients(block.sh_degree);
  float* out = block.ownShRows();
  for (size_t i = 0; i < block.count; ++i, plane += sh16Stride(degree)) {
    for (size_t channel = 0; channel < 3; ++channel, out += kept) {
      const uint8_t* halves = plane + 2 * channel * shCoefficients(degree);
      for (size_t k = 0; k < kept; k += 4) fromHalf(Int4(wasm_u32x4_load16x4(halves + 2 * k))).store(out + k);
    }
  }
}

}  // namespace splatpack
