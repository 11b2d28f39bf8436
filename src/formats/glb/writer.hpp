#pragma once

#include "write/quantize.hpp"

namespace splatpack::glb {

/// Writes a block as interleaved vertices: POSITION, OPACITY, ROTATION, SCALE, COLOR_0 in bytes, then every SH
/// coefficient from degree 0 on. Returns their size in bytes, and may touch three vertices more.
/// `is_linear` says that the block's colours are linear light already.
size_t writeRows(const Block& block, bool is_linear, Clamps& clamps, uint8_t* out);

}  // namespace splatpack::glb
