#pragma once

#include "write/quantize.hpp"

namespace splatpack::ply {

/// Writes a block as rows of floats in the original trainer's order, then `opacity_linear` if asked for.
/// Returns their size in bytes, and may touch three rows more.
size_t writeRows(const Block& block, bool linear_opacity, Clamps& clamps, uint8_t* out);

}  // namespace splatpack::ply
