#pragma once

#include "core/buffer.hpp"
#include "core/bytes.hpp"
#include "core/task.hpp"

namespace splatpack {

/// Inflates a gzip stream or, unless `is_gzip`, a bare deflate stream. It stops after `max_bytes`.
Task<Buffer<uint8_t>> inflateUpTo(Bytes packed, bool is_gzip, uint64_t max_bytes);

/// Zstandard frames that hold exactly `size` bytes.
Task<Buffer<uint8_t>> decodeZstd(Bytes packed, uint64_t size);

/// The RGBA bytes of a lossless WebP file.
struct WebpImage {
  size_t width = 0;
  size_t height = 0;
  Buffer<uint8_t> pixels;
};

/// `name` is for errors. An image of more than `max_pixels` is refused before it is decoded.
Task<WebpImage> decodeWebp(Bytes file, std::string name, uint64_t max_pixels);

}  // namespace splatpack
