#pragma once

#include "core/simd_math.hpp"
#include "splat/block.hpp"

namespace splatpack {

/// Stores four splats' base colour and opacity, from words whose bytes are r, g, b and α.
inline void storeByteColors(Int4 words, size_t splat, Block& block) {
  block.color.store(splat, {fromCode(words, 0, 8), fromCode(words, 8, 8), fromCode(words, 16, 8)});
  block.opacity.store(splat, fromCode(words, 24, 8));
}

}  // namespace splatpack
