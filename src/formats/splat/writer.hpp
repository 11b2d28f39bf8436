#pragma once

#include "write/quantize.hpp"

namespace splatpack::dot_splat {

/// Writes a block as .splat records. Returns their size in bytes. It may overwrite up to three more records.
size_t writeRows(const Block& block, Clamps& clamps, uint8_t* out);

}  // namespace splatpack::dot_splat
