#pragma once

#include <array>

#include "splat/block.hpp"

namespace splatpack {

/// A bounding box. It is empty while `min` is above `max`.
struct Bounds {
  std::array<float, 3> min{__builtin_inff(), __builtin_inff(), __builtin_inff()};
  std::array<float, 3> max{-__builtin_inff(), -__builtin_inff(), -__builtin_inff()};
};

/// Which splats of a block `sanitize` hid.
using HiddenSplats = std::array<bool, kBlockSplats>;

/// Makes a block safe for any sink. Rotations get unit length, and a zero one becomes the identity. A splat with a NaN,
/// or an infinity that has no meaning, keeps its slot but becomes invisible at the origin. Returns how many did.
size_t sanitize(Block& block, HiddenSplats& hidden);

/// Replaces each zero quaternion with the identity. Use it on a block that is rotated before it is sanitized.
void replaceZeroRotations(Block& block);

/// Fills `sh_peak`.
void measureSh(Block& block);

/// Widens `bounds` to include the centres of the splats that are not hidden. `hidden` may be null if none is.
void growBounds(const Block& block, const HiddenSplats* hidden, Bounds& bounds);

}  // namespace splatpack
