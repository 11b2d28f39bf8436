#include "splat/compact_words.hpp"
#include "splat/rows.hpp"

namespace splatpack {

// Each plane has its own loop, because one combined loop needs more constants than x86 has registers.
void encodeCompact(const Block& block, const PlanePointers& planes) {
  const size_t count = block.count;
  uint8_t* const color = planes[kColorPlane];
  uint8_t* const transform_a = planes[kTransformAPlane];
  uint8_t* const transform_b = planes[kTransformBPlane];
  for (size_t i = 0; i < count; i += 4) compact::encodeColor(block.color.load(i)).store(color + 4 * i);
  for (size_t i = 0; i < count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    storeRows<Float4>(transform_a + 16 * i, 16, {x, y, z, fromBits(compact::encodeRotation(block.rotation.load(i)))});
  }
  for (size_t i = 0; i < count; i += 4) {
    compact::encodeScaleAndOpacity(block.log_scale.load(i), block.opacity.load(i)).store(transform_b + 4 * i);
  }
}

void decodeCompact(const PlanePointers& planes, Block& block) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z, rotation] = loadRows<Float4>(planes[kTransformAPlane] + 16 * i, 16);
    block.position.store(i, {x, y, z});
    compact::decodeAttributes(Int4::load(planes[kColorPlane] + 4 * i), bitsOf(rotation),
                              Int4::load(planes[kTransformBPlane] + 4 * i), block, i);
  }
}

}  // namespace splatpack
