#pragma once

#include "write/encoder.hpp"

namespace splatpack::spz {

/// Returns where one of the six arrays lies in the encoder's window. Fixed-point positions need the bounds of the whole
/// scene, so here a position is four floats: the centre, and then the logarithm of the splat's size, or ∞ if the splat
/// is invisible.
uint8_t* arrayIn(Encoder& encoder, size_t array);

/// Encodes a batch, whose SH degree is at most 4, into those arrays, as versions 3 and 4 store it. It keeps 1 to 8 bits
/// of each SH byte. Keeping fewer only makes the data compress better, and needs no support in readers.
void writeBatch(Encoder& encoder, int first_degree_bits, int higher_degree_bits, Bounds& visible);

/// Returns 12 by default. It returns fewer if a coordinate of magnitude `largest` would overflow, and more if the scene
/// is too small for 12.
int chooseFractionalBits(float largest);

/// Converts `count` four-float positions at the start of the encoder's window to 24-bit fixed point, in place.
void fixPositions(Encoder& encoder, size_t count, int fractional_bits);

}  // namespace splatpack::spz
