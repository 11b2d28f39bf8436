#include "formats/splat/writer.hpp"

#include "splat/rows.hpp"

namespace splatpack::dot_splat {

size_t writeRows(const Block& block, Clamps& clamps, uint8_t* out) {
  constexpr size_t kStride = 32;
  // A component of exactly 1 would be 256. Readers normalise, so 255 does as well.
  const auto code = [](Float4 component) { return min(roundToInt(component * 128.0F) + 128, 255); };
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const auto [qx, qy, qz, qw] = block.rotation.load(i);
    storeRows<Float4>(out + i * kStride, kStride, {x, y, z, exp(sx)});
    storeRows<Int4>(out + i * kStride + 16, kStride,
                    {bitsOf(exp(sy)), bitsOf(exp(sz)), packColor(block, i, clamps),
                     packBytes(code(qw), code(qx), code(qy), code(qz))});
  }
  return block.count * kStride;
}

}  // namespace splatpack::dot_splat
