#pragma once

#include <array>

#include "formats/webp/bit_reader.hpp"

namespace splatpack::webp {

/// The order in which a description gives the lengths of the code for code lengths.
inline constexpr std::array<uint8_t, 19> kLengthCodeOrder{17, 18, 0, 1,  2,  3,  4,  5,  16, 6,
                                                          7,  8,  9, 10, 11, 12, 13, 14, 15};

/// The code after `code` among those of `length` bits, both with their first bit lowest.
inline uint32_t nextReversed(uint32_t code, uint32_t length) {
  uint32_t bit = 1U << (length - 1);
  for (; (code & bit) != 0; bit >>= 1) code ^= bit;
  return code | bit;
}

/// A canonical prefix code. One table look-up decodes all but its rarest symbols.
class PrefixCode {
 public:
  static constexpr size_t kMaxSymbols = 2560;
  static constexpr uint32_t kMaxTableBits = 11;

  /// Reads the description of a code of `symbols` symbols, and builds a table of up to `table_bits` bits.
  Status read(BitReader& reader, size_t symbols, uint32_t table_bits);

  /// The part that decodes, small enough to be copied into registers.
  struct Table {
    const uint16_t* entries = nullptr;
    uint32_t mask = 0;

    /// Decodes one symbol. `ahead` is `cursor.peek()` without the bits of earlier symbols. One peek holds five symbols.
    uint32_t next(BitCursor& cursor, uint64_t& ahead) const {
      const uint32_t entry = entries[static_cast<uint32_t>(ahead) & mask];
      ahead >>= entry & kLengthMask;
      cursor.position += entry & kLengthMask;
      const uint32_t value = entry >> kLengthBits;
      if (value < kMaxSymbols) [[likely]] {
        return value;
      }
      // Go on down the tree, a level at a time. Each level's leaves come before its branches.
      const uint16_t* counts = entries + mask + 1;
      const uint16_t* symbols = counts + kLengths;
      uint32_t node = value - kMaxSymbols;
      for (ahead = cursor.peek();; symbols += *counts, node -= *counts++) {
        node = 2 * node + static_cast<uint32_t>(ahead & 1);
        ahead >>= 1;
        ++cursor.position;
        if (node < *counts) return symbols[node];
      }
    }

    uint32_t next(BitCursor& cursor) const {
      uint64_t ahead = cursor.peek();
      return next(cursor, ahead);
    }
  };

  Table table() const { return {storage_.data(), mask_}; }
  /// The memory that this code takes, including the allocator's overhead.
  size_t heapBytes() const { return storage_.span().size_bytes() + Buffer<uint16_t>::kSlackBytes + 16; }

 private:
  static constexpr uint32_t kLengthBits = 4;
  static constexpr uint32_t kLengths = 1 << kLengthBits;
  static constexpr uint32_t kLengthMask = kLengths - 1;

  Status build(Bytes lengths, uint32_t table_bits);

  /// The lookup table comes first. Each entry has a code length in its low bits. The high bits are a symbol, or
  /// `kMaxSymbols` plus the index of a branch. After the table come the number of codes of each longer length, and then
  /// their symbols.
  Buffer<uint16_t> storage_;
  uint32_t mask_ = 0;
};

}  // namespace splatpack::webp
