#pragma once

#include "write/encoder.hpp"

namespace splatpack::spz {

/// Where one of the six arrays lies in the encoder's window. Fixed point needs the bounds of the whole scene, so a
/// position is four floats there: the centre, and the logarithm of the splat's size, or ∞ if it is invisible.
uint8_t* arrayIn(Encoder& encoder, size_t array);

/// Fills those arrays with a batch, of degree 4 at most, as versions 3 and 4 have it. Of each SH byte 1 to 8 bits are
/// kept. Fewer only help the compressor: a reader need not know.
void writeBatch(Encoder& encoder, int first_degree_bits, int higher_degree_bits, Bounds& visible);

/// The usual 12, or fewer if a coordinate of magnitude `largest` would wrap, or more for a scene too small for 12.
int chooseFractionalBits(float largest);

/// Turns `count` such positions at the start of the encoder's window into 24-bit fixed point, in place.
void fixPositions(Encoder& encoder, size_t count, int fractional_bits);

}  // namespace splatpack::spz
