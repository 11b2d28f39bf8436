#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/bytes.hpp"

namespace splatpack::webp {

/// Packs fields into bytes, lowest bit first.
class BitWriter {
 public:
  Status allocate(uint64_t max_bytes) { return bytes_.allocate(max_bytes); }

  /// Appends up to 32 bits.
  void write(uint32_t value, uint32_t bits) {
    uint8_t* at = &bytes_[static_cast<size_t>(position_ / 8)];
    store(at, *at | uint64_t{value} << (position_ % 8));
    position_ += bits;
  }

  /// The bytes so far, with the last one padded.
  MutableBytes bytes() { return bytes_.span().first(static_cast<size_t>((position_ + 7) / 8)); }

 private:
  Buffer<uint8_t> bytes_;
  uint64_t position_ = 0;
};

/// A canonical prefix code that is fitted to the symbols which it will write.
class PrefixWriter {
 public:
  explicit PrefixWriter(size_t symbols) : counts_(symbols) {}

  void count(uint32_t symbol) { ++counts_[symbol]; }
  /// Makes the code from the counts. Returns about how many bits its description and the counted symbols take.
  uint64_t fit(uint32_t max_length = 15);

  void describe(BitWriter& out) const;
  void write(uint32_t symbol, BitWriter& out) const { out.write(codes_[symbol], has_choice_ ? lengths_[symbol] : 0); }

 private:
  std::vector<uint32_t> counts_;
  std::vector<uint8_t> lengths_;
  std::vector<uint16_t> codes_;
  /// False for a code of one symbol, which takes no bits.
  bool has_choice_ = false;
};

}  // namespace splatpack::webp
