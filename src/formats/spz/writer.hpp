#pragma once

#include "write/quantize.hpp"

namespace splatpack::spz {

/// Where a block's first splat goes in each array. Writing may touch 48 bytes past the last.
struct ArrayPointers {
  /// Still floats: fixed point needs the bounds of the whole scene.
  uint8_t* positions;
  uint8_t* alphas;
  uint8_t* colors;
  uint8_t* scales;
  uint8_t* rotations;
  uint8_t* sh;
};

/// Bits kept of each SH byte, 1 to 8. Fewer only help the compressor: a reader need not know.
struct ShBits {
  int first_degree = 5;
  int higher_degrees = 4;
};

/// Writes a block as versions 3 and 4 have it. The block's degree is at most 4.
void writeAttributes(const Block& block, const ShBits& bits, Clamps& clamps, const ArrayPointers& out);

/// The usual 12, or fewer if a coordinate of magnitude `largest` would wrap, or more for a scene too small for 12.
int chooseFractionalBits(float largest);

/// Writes `count` floats as 24-bit fixed point, and may touch 16 bytes more. `out` may be `floats`.
void writePositions(const uint8_t* floats, size_t count, int fractional_bits, Clamps& clamps, uint8_t* out);

}  // namespace splatpack::spz
