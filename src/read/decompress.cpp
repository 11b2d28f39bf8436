#include "read/decompress.hpp"

#include <webp/decode.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <climits>

#include "core/unicode.hpp"

namespace splatpack {

Task<Buffer<uint8_t>> inflateUpTo(Bytes packed, bool is_gzip, uint64_t max_bytes) {
  // No deflate stream expands by more than this factor.
  constexpr uint64_t kMaxRatio = 1032;
  Buffer<uint8_t> out;
  co_await out.allocate(std::min(max_bytes, kMaxRatio * packed.size()));
  z_stream stream{};
  int status = inflateInit2(&stream, is_gzip ? MAX_WBITS + 16 : -MAX_WBITS);
  stream.next_in = packed.data();
  stream.next_out = out.data();
  const auto filled = [&] { return static_cast<size_t>(stream.next_out - out.data()); };
  while (status == Z_OK && filled() < out.size()) {
    stream.avail_in = static_cast<uInt>(std::min<size_t>(UINT_MAX, packed.data() + packed.size() - stream.next_in));
    stream.avail_out = static_cast<uInt>(std::min<size_t>(UINT_MAX, out.size() - filled()));
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  if (status != Z_OK && status != Z_STREAM_END) {
    co_await fail(status == Z_BUF_ERROR ? code::kTruncated : code::kDecodeFailed,
                  "The compressed data is damaged, or cut short.");
  }
  out.shorten(filled());
  co_return out;
}

Task<Buffer<uint8_t>> decodeZstd(Bytes packed, uint64_t size) {
  Buffer<uint8_t> out;
  co_await out.allocate(size);
  if (ZSTD_decompress(out.data(), out.size(), packed.data(), packed.size()) != size) {
    co_await fail(code::kDecodeFailed, "A zstd stream is damaged, or does not hold the ", size,
                  " bytes that it should.");
  }
  co_return out;
}

Task<WebpImage> decodeWebp(Bytes file, std::string name, uint64_t max_pixels) {
  constexpr int kLossless = 2;
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK) {
    co_await fail(code::kWrongType, quoteName(name), " is not a WebP.");
  }
  if (features.format != kLossless) {
    co_await fail(code::kUnsupportedFeature, quoteName(name),
                  " is a lossy or animated WebP, which cannot hold splats.");
  }
  WebpImage image;
  image.width = features.width;
  image.height = features.height;
  if (image.width * image.height > max_pixels) {
    co_await fail(code::kInvalidData, quoteName(name), " has far more pixels than the file's splats need.");
  }
  co_await image.pixels.allocate(4 * image.width * image.height);
  if (!WebPDecodeRGBAInto(file.data(), file.size(), image.pixels.data(), image.pixels.size(), 4 * features.width)) {
    co_await fail(code::kDecodeFailed, quoteName(name), " is damaged, or cut short.");
  }
  co_return image;
}

}  // namespace splatpack
