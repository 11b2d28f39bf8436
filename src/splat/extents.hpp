#pragma once

#include "splat/sanitize.hpp"

namespace splatpack {

/// Widens `bounds` to the box of ±1σ round each splat of a block, whose lanes past its count repeat one of those.
void growByExtents(const Block& block, Bounds& bounds);

}  // namespace splatpack
