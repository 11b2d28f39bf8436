#include "splat/compact_words.hpp"
#include "splat/rows.hpp"

namespace splatpack {
namespace {

constexpr int kWideBits = 20;    // X and Z
constexpr int kNarrowBits = 19;  // Y
constexpr int kLowBitsOfY = 32 - kWideBits;
constexpr int kExponentShift = 27;
constexpr int32_t kLeastExponent = -10;
constexpr int32_t kGreatestExponent = 21;

/// `d`, which lies within ±2^exponent, in two's complement.
Int4 toField(Float4 d, Int4 exponent, int bits) {
  const auto limit = static_cast<float>(1 << (bits - 1));
  return roundToInt(clamp(d * powerOfTwo(bits - 1 - exponent), -limit, limit - 1)) & largestCode(bits);
}

Float4 fromField(Int4 field, Int4 exponent, int bits) {
  return toFloat(shiftSigned(field << (32 - bits), 32 - bits)) * powerOfTwo(exponent - (bits - 1));
}

std::array<Int4, 2> encodePosition(Float4 x, Float4 y, Float4 z) {
  const Float4 largest = max(abs(x), max(abs(y), abs(z)));
  const Int4 exponent = clamp(exponentOf(largest) + 1, kLeastExponent, kGreatestExponent);
  const Int4 field_y = toField(y, exponent, kNarrowBits);
  return {toField(x, exponent, kWideBits) | field_y << kWideBits, toField(z, exponent, kWideBits) |
                                                                      (field_y >> kLowBitsOfY) << kWideBits |
                                                                      (exponent - kLeastExponent) << kExponentShift};
}

Lanes<3> decodePosition(Int4 first, Int4 second) {
  const Int4 exponent = (second >> kExponentShift) + kLeastExponent;
  const Int4 field_y = first >> kWideBits | (second >> kWideBits) << kLowBitsOfY;
  return {fromField(first, exponent, kWideBits), fromField(field_y, exponent, kNarrowBits),
          fromField(second, exponent, kWideBits)};
}

}  // namespace

void encodeTight(const Block& block, const Vec3& origin, const PlanePointers& planes) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    const auto [first, second] = encodePosition(x - origin[0], y - origin[1], z - origin[2]);
    compact::encodeColor(block.color.load(i)).store(planes[kColorPlane] + 4 * i);
    storeRows<Int4>(planes[kTransformAPlane] + 16 * i, 16,
                    {first, second, compact::encodeRotation(block.rotation.load(i)),
                     compact::encodeScaleAndOpacity(block.log_scale.load(i), block.opacity.load(i))});
  }
}

void decodeTight(const PlanePointers& planes, const Vec3& origin, Block& block) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [first, second, rotation, scale] = loadRows<Int4>(planes[kTransformAPlane] + 16 * i, 16);
    const auto [x, y, z] = decodePosition(first, second);
    block.position.store(i, {x + origin[0], y + origin[1], z + origin[2]});
    compact::decodeAttributes(Int4::load(planes[kColorPlane] + 4 * i), rotation, scale, block, i);
  }
}

}  // namespace splatpack
