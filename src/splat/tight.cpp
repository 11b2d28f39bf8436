#include "splat/compact_words.hpp"
#include "splat/rows.hpp"
#include "splat/tight_words.hpp"

namespace splatpack {

void encodeTight(const Block& block, const Vec3& origin, const PlanePointers& planes) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    const auto [first, second] = tight::encodePosition(x - origin[0], y - origin[1], z - origin[2]);
    compact::encodeColor(block.color.load(i)).store(planes[kColorPlane] + 4 * i);
    storeRows<Int4>(planes[kTransformAPlane] + 16 * i, 16,
                    {first, second, compact::encodeRotation(block.rotation.load(i)),
                     compact::encodeScaleAndOpacity(block.log_scale.load(i), block.opacity.load(i))});
  }
}

void decodeTight(const PlanePointers& planes, const Vec3& origin, Block& block) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [first, second, rotation, scale] = loadRows<Int4>(planes[kTransformAPlane] + 16 * i, 16);
    const auto [x, y, z] = tight::decodePosition(first, second);
    block.position.store(i, {x + origin[0], y + origin[1], z + origin[2]});
    compact::decodeAttributes(Int4::load(planes[kColorPlane] + 4 * i), rotation, scale, block, i);
  }
}

}  // namespace splatpack
