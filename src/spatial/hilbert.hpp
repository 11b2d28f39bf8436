#pragma once

#include <array>
#include <cstdint>

namespace splatpack {

/// The place of a point of a 65,536³ grid along a Hilbert curve, in 48 bits. The curve makes no jumps, and it visits
/// all points that share the high bits of their coordinates together. The method is Skilling's (2004).
inline uint64_t hilbertIndex(std::array<uint32_t, 3> point) {
  constexpr int kBits = 16;
  // From the top level down, reflect or exchange the lower bits so that each smaller cube lies as the whole does.
  for (int level = kBits - 1; level > 0; --level) {
    const uint32_t lower = (1U << level) - 1;
    for (uint32_t& coordinate : point) {
      const uint32_t is_set = 0 - (coordinate >> level & 1);
      const uint32_t exchanged = (point[0] ^ coordinate) & lower & ~is_set;
      coordinate ^= exchanged;
      point[0] ^= exchanged | (lower & is_set);
    }
  }
  // The interleaved bits are the Gray code of the index.
  uint64_t index = 0;
  for (int level = kBits - 1; level >= 0; --level) {
    for (const uint32_t coordinate : point) index = index << 1 | (coordinate >> level & 1);
  }
  for (int shift = 1; shift < 3 * kBits; shift *= 2) index ^= index >> shift;
  return index;
}

}  // namespace splatpack
