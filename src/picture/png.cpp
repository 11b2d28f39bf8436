#include "picture/png.hpp"

#include "core/byte_string.hpp"
#include "core/crc32.hpp"

namespace splatpack::picture {
namespace {

void appendChunk(ByteString& file, std::string_view type, Bytes data) {
  file.u32(__builtin_bswap32(static_cast<uint32_t>(data.size()))).append(asBytes(type)).append(data);
  file.u32(__builtin_bswap32(crc32Of(data, crc32Of(asBytes(type)))));
}

}  // namespace

Task<Blobs> encodePng(Context& context, const raster::Picture& picture) {
  // A row is stored as its difference from the one above.
  constexpr uint8_t kUpFilter = 2;
  constexpr size_t kStepRows = 64;
  const size_t stride = size_t{4} * picture.width;
  const auto filter_rows = [&](size_t first, size_t count, uint8_t* out) {
    const Bytes pixels = asBytes(picture.pixels.span());
    for (size_t y = first; y < first + count; ++y) {
      *out++ = kUpFilter;
      for (size_t i = y * stride; i < (y + 1) * stride; ++i) *out++ = pixels[i] - (y > 0 ? pixels[i - stride] : 0);
    }
  };
  Blobs rows = co_await context.keepInSteps(picture.height, kStepRows, 1 + stride, filter_rows);
  Blobs deflated = co_await context.host.compress(Codec(Codec::kZlib), std::move(rows), Progress());
  Buffer<uint8_t> data;
  co_await readAll(std::move(deflated), data);

  // Eight bits a channel, RGBA, and the only methods of compression and filtering, without interlacing.
  ByteString header;
  header.u32(__builtin_bswap32(picture.width)).u32(__builtin_bswap32(picture.height)).u8(8).u8(6).zeros(3);
  ByteString file;
  file.append(asBytes("\x89PNG\r\n\x1A\n"));
  appendChunk(file, "IHDR", header.bytes());
  appendChunk(file, "IDAT", data.span());
  appendChunk(file, "IEND", Bytes());
  Blobs pieces;
  co_await context.append(pieces, file.bytes());
  co_return pieces;
}

}  // namespace splatpack::picture
