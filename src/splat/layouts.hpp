#pragma once

#include "splat/planes.hpp"

// The kernels behind `encodeBlock` and `decodeBlock`. docs/layouts.md gives the bits.
namespace splatpack {

/// The colour word holds values from 0 to this. The `sh8` plane stores the part of a colour outside that range.
inline constexpr float kColorRange = 4;

void encodeCompact(const Block& block, const PlanePointers& planes);
void decodeCompact(const PlanePointers& planes, Block& block);

void encodeTight(const Block& block, const Vec3& origin, const PlanePointers& planes);
void decodeTight(const PlanePointers& planes, const Vec3& origin, Block& block);

void encodeLarge(const Block& block, const PlanePointers& planes);
void decodeLarge(const PlanePointers& planes, Block& block);

void encodeFloats(const Block& block, const PlanePointers& planes);
void decodeFloats(const PlanePointers& planes, int sh_degree, Block& block);

/// Three cut-off colours of 16 bits, and the range code.
inline constexpr size_t kSh8HeaderBytes = 7;

constexpr size_t sh8Stride(int degree) {
  return degree == 0 ? 0 : roundUp<size_t>(kSh8HeaderBytes + shValues(degree), 4);
}
void encodeSh8(const Block& block, uint8_t* plane);
/// Also adds the cut-off colour to the block's.
void decodeSh8(const uint8_t* plane, int degree, Block& block);

constexpr size_t sh16Stride(int degree) { return roundUp<size_t>(2 * shValues(degree), 4); }
void encodeSh16(const Block& block, uint8_t* plane);
void decodeSh16(const uint8_t* plane, int degree, Block& block);

constexpr size_t sh5Stride(int degree) { return degree == 0 ? 0 : size_t{4} << degree; }
void encodeSh5(const Block& block, uint8_t* plane);
/// Encodes the full base colour in one word. It replaces both compact's colour word and the cut-off colour of `sh8`.
void encodeBaseColor(const Block& block, uint8_t* plane);

}  // namespace splatpack
