#pragma once

#include <algorithm>

#include "core/buffer.hpp"
#include "core/bytes.hpp"

namespace splatpack::webp {

inline Problem damaged() { return {code::kDecodeFailed, "", "The WebP image is damaged."}; }

/// Gives a file's bytes in order.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  /// Fills `out`, and returns how many bytes it wrote. That is less than the size of `out` only at the end of the file.
  virtual size_t fill(MutableBytes out) = 0;
};

/// A place in a window of bits, least significant first. Hot loops keep a copy in registers.
struct BitCursor {
  const uint8_t* bytes = nullptr;
  uint32_t position = 0;

  /// At least the next 57 bits.
  uint64_t peek() const { return load<uint64_t>(bytes + (position >> 3)) >> (position & 7); }
  uint32_t read(uint32_t count) {
    const uint32_t bits = static_cast<uint32_t>(peek()) & ((1U << count) - 1);
    position += count;
    return bits;
  }
};

/// Slides a window over a source. Reads are not bounds-checked, so call `reserve` before each bounded series of reads.
class BitReader : public BitCursor {
 public:
  static constexpr size_t kMaxReserved = 160 << 10;

  Status open(ByteSource& source) {
    source_ = &source;
    SPLATPACK_TRY(window_.allocate(kWindowBytes + kMaxReserved));
    bytes = window_.data();
    return {};
  }

  /// Makes the next `count` bytes readable. Bytes past the end of the source read as zeros. Returns false if an earlier
  /// read went past the end.
  bool reserve(size_t count) {
    if (position > 8 * filled_) return false;
    const size_t used = position >> 3;
    if (ended_ || used + count <= filled_) return true;
    filled_ -= used;
    position &= 7;
    std::memmove(window_.data(), bytes + used, filled_);
    filled_ += source_->fill(window_.span().subspan(filled_, kWindowBytes - filled_));
    ended_ = filled_ < kWindowBytes;
    if (ended_) std::fill_n(window_.data() + filled_, kMaxReserved, 0);
    return true;
  }

 private:
  static constexpr size_t kWindowBytes = 256 << 10;

  ByteSource* source_ = nullptr;
  Buffer<uint8_t> window_;
  size_t filled_ = 0;
  bool ended_ = false;
};

}  // namespace splatpack::webp
