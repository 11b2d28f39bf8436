#include "formats/webp/prefix_code.hpp"

#include <array>

namespace splatpack::webp {
namespace {

/// In a code's description, each code length takes at most 14 bits.
constexpr size_t kMaxDescriptionBytes = 2 * PrefixCode::kMaxSymbols;

/// Lengths 0 to 15 stand for themselves; 16 repeats the last that was not zero, and 17 and 18 repeat zero.
bool readLengths(BitReader& reader, PrefixCode::Table length_code, MutableBytes lengths) {
  size_t left = reader.read(1) != 0 ? 2 + reader.read(2 + 2 * reader.read(3)) : lengths.size();
  if (left > lengths.size()) return false;
  uint8_t last = 8;
  for (size_t symbol = 0; symbol < lengths.size() && left > 0; --left) {
    const uint32_t code = length_code.next(reader);
    if (code < 16) {
      lengths[symbol++] = code;
      if (code != 0) last = code;
      continue;
    }
    const size_t run = code == 18 ? 11 + reader.read(7) : 3 + reader.read(code - 14);
    if (symbol + run > lengths.size()) return false;
    std::fill_n(&lengths[symbol], run, code == 16 ? last : 0);
    symbol += run;
  }
  return true;
}

}  // namespace

Status PrefixCode::build(Bytes lengths, uint32_t table_bits) {
  std::array<uint16_t, kLengths> counts{}, starts{};
  for (const uint8_t length : lengths) ++counts[length];
  uint32_t longest = 0, used = 0, space = 0;
  for (uint32_t length = 1; length < kLengths; ++length) {
    starts[length] = used;
    used += counts[length];
    space += counts[length] << (kLengthMask - length);
    if (counts[length] > 0) longest = length;
  }
  // A lone symbol takes no bits. Any other code must fill its tree, so that every string of bits decodes.
  if (used != 1 && space != 1U << kLengthMask) return damaged();
  std::array<uint16_t, kMaxSymbols> sorted;
  for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    if (lengths[symbol] > 0) sorted[starts[lengths[symbol]]++] = symbol;
  }

  const uint32_t bits = used == 1 ? 0 : std::min(longest, table_bits);
  const uint32_t size = 1U << bits;
  const uint32_t in_table = starts[bits];
  mask_ = size - 1;
  SPLATPACK_TRY(storage_.allocate(size + kLengths + used - in_table));
  uint16_t* entries = storage_.data();
  entries[0] = sorted[0] << kLengthBits;
  uint32_t code = 0, filled = 0;
  for (uint32_t length = 1, index = 0; length <= bits; ++length) {
    // Double the table, since the shorter codes do not depend on the next bit.
    std::copy_n(entries, 1U << (length - 1), entries + (1U << (length - 1)));
    filled = 2 * filled + counts[length];
    for (; index < starts[length]; ++index, code = nextReversed(code, length)) {
      entries[code] = sorted[index] << kLengthBits | length;
    }
  }
  for (uint32_t branch = 0; bits > 0 && filled + branch < size; ++branch, code = nextReversed(code, bits)) {
    entries[code] = (kMaxSymbols + branch) << kLengthBits | bits;
  }
  std::copy(counts.begin() + bits + 1, counts.end(), entries + size);
  std::copy(sorted.begin() + in_table, sorted.begin() + used, entries + size + kLengths);
  return {};
}

Status PrefixCode::read(BitReader& reader, size_t symbols, uint32_t table_bits) {
  if (!reader.reserve(kMaxDescriptionBytes)) return damaged();
  std::array<uint8_t, kMaxSymbols> lengths{};
  if (reader.read(1) != 0) {
    // A simple code lists its one or two symbols directly.
    const bool has_two = reader.read(1) != 0;
    lengths[reader.read(reader.read(1) != 0 ? 8 : 1)] = 1;
    if (has_two) lengths[reader.read(8)] = 1;
  } else {
    std::array<uint8_t, kLengthCodeOrder.size()> code_lengths{};
    const uint32_t given = 4 + reader.read(4);
    for (uint32_t i = 0; i < given; ++i) code_lengths[kLengthCodeOrder[i]] = reader.read(3);
    SPLATPACK_TRY(build(code_lengths, kMaxTableBits));
    if (!readLengths(reader, table(), std::span(lengths).first(symbols))) return damaged();
  }
  return build(std::span(lengths).first(symbols), table_bits);
}

}  // namespace splatpack::webp
