#pragma once

#include "formats/webp/transform.hpp"

namespace splatpack::webp {

inline constexpr uint32_t kSignature = 0x2F;
inline constexpr uint32_t kSideBits = 14;

/// Decodes the VP8L chunk of a lossless WebP (RFC 9649) from top to bottom. Its memory is bounded, whatever the
/// image.
class LosslessReader {
 public:
  /// `source` gives the chunk's payload, and must outlive the reader. An image of any other size is refused.
  Status open(ByteSource& source, uint64_t pixels);

  /// Decodes the next few whole rows as RGBA. They are valid until the next call. After the last row, the result is
  /// empty.
  Result<Bytes> nextRows();

 private:
  BitReader reader_;
  uint32_t width_ = 0;
  uint32_t height_ = 0;
  uint32_t coded_width_ = 0;
  uint32_t y_ = 0;
  std::array<Transform, Transform::kKindCount> transforms_;
  size_t transform_count_ = 0;
  PixelStream stream_;
  Buffer<uint32_t> rows_;
};

/// A source of bytes that are in memory already.
class SpanSource : public ByteSource {
 public:
  explicit SpanSource(Bytes bytes) : left_(bytes) {}

  size_t fill(MutableBytes out) override {
    const size_t count = std::min(out.size(), left_.size());
    std::copy_n(left_.begin(), count, out.begin());
    left_ = left_.subspan(count);
    return count;
  }

 private:
  Bytes left_;
};

}  // namespace splatpack::webp
