#include "native/compress.hpp"

#include <webp/encode.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <climits>

namespace splatpack {
namespace {

Failure failToCompress() { return fail(code::kOutOfMemory, "There is no memory to compress the file."); }

Task<Buffer<uint8_t>> deflateBytes(Bytes bytes, bool is_gzip) {
  constexpr int kDefaultMemoryLevel = 8;
  // The size allows for zlib's worst case, and for gzip's longer header.
  Buffer<uint8_t> out;
  co_await out.allocate(bytes.size() + bytes.size() / 1000 + 64);
  z_stream stream{};
  int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + (is_gzip ? 16 : 0),
                            kDefaultMemoryLevel, Z_DEFAULT_STRATEGY);
  // Write "unknown" as the operating system in a gzip header, so that the output is the same everywhere.
  gz_header header{};
  header.os = 255;
  if (is_gzip) deflateSetHeader(&stream, &header);
  stream.next_in = bytes.data();
  stream.next_out = out.data();
  while (status == Z_OK) {
    const size_t left = bytes.data() + bytes.size() - stream.next_in;
    stream.avail_in = static_cast<uInt>(std::min<size_t>(UINT_MAX, left));
    stream.avail_out = static_cast<uInt>(std::min<size_t>(UINT_MAX, out.data() + out.size() - stream.next_out));
    status = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
  }
  deflateEnd(&stream);
  if (status != Z_STREAM_END) co_await failToCompress();
  out.shorten(stream.next_out - out.data());
  co_return out;
}

Task<Buffer<uint8_t>> encodeZstd(Bytes bytes, int level) {
  Buffer<uint8_t> out;
  co_await out.allocate(ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress(out.data(), out.size(), bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size)) co_await failToCompress();
  out.shorten(size);
  co_return out;
}

Task<Buffer<uint8_t>> encodeWebp(Bytes pixels, int width, bool is_lossless) {
  WebPConfig config;
  WebPPicture picture;
  if (!WebPConfigInit(&config) || !WebPPictureInit(&picture)) co_await failToCompress();
  // Without `exact`, RGB is discarded where A is 0. In lossless mode, `method` and `quality` only set the effort.
  config.lossless = config.exact = picture.use_argb = is_lossless;
  config.method = is_lossless ? 1 : 4;
  config.quality = is_lossless ? 25 : 85;
  WebPMemoryWriter writer;
  WebPMemoryWriterInit(&writer);
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &writer;
  picture.width = width;
  picture.height = static_cast<int>(pixels.size() / 4 / width);
  Buffer<uint8_t> out;
  const bool is_done = WebPPictureImportRGBA(&picture, pixels.data(), 4 * width) && WebPEncode(&config, &picture) &&
                       out.allocate(writer.size);
  std::copy_n(writer.mem, out.size(), out.data());
  WebPPictureFree(&picture);
  WebPMemoryWriterClear(&writer);
  if (!is_done) co_await failToCompress();
  co_return out;
}

}  // namespace

Task<Buffer<uint8_t>> compressBytes(Codec codec, Bytes bytes) {
  if (codec.kind == Codec::kZstd) return encodeZstd(bytes, codec.setting);
  if (codec.kind == Codec::kGzip || codec.kind == Codec::kZlib) return deflateBytes(bytes, codec.kind == Codec::kGzip);
  return encodeWebp(bytes, codec.setting, codec.kind == Codec::kLosslessWebp);
}

}  // namespace splatpack
