#pragma once

#include "core/simd_math.hpp"
#include "splat/block.hpp"

// Decoding steps that the readers of several file types share.

namespace splatpack {

/// Stores four splats' base colour and opacity, from words whose bytes are r, g, b and α.
inline void storeByteColors(Int4 words, size_t splat, Block& block) {
  block.color.store(splat, {fromCode(words, 0, 8), fromCode(words, 8, 8), fromCode(words, 16, 8)});
  block.opacity.store(splat, fromCode(words, 24, 8));
}

/// Rebuilds a unit quaternion from the index of its largest component and the other three, in the file's own order.
inline Lanes<4> expandSmallestThree(Int4 largest, Float4 a, Float4 b, Float4 c) {
  const Float4 m = sqrt(max(1.0F - (a * a + b * b + c * c), 0.0F));
  return {select(largest == 0, m, a), select(largest == 0, a, select(largest == 1, m, b)),
          select(largest < 2, b, select(largest == 2, m, c)), select(largest == 3, m, c)};
}

}  // namespace splatpack
