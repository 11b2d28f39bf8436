#pragma once

#include "splat/sanitize.hpp"

namespace splatpack {

/// Widens `bounds` to include the ±1σ box of each splat of a block. Lanes past the block's count must repeat one of its
/// splats.
void growByExtents(const Block& block, Bounds& bounds);

}  // namespace splatpack
