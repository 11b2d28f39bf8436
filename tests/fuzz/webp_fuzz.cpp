// The input is a count of pixels in two bytes, as a SOG would give it, and then a VP8L chunk.
#include "feed.hpp"
#include "formats/webp/lossless_reader.hpp"

using namespace splatpack;

namespace {

struct Chunk : webp::ByteSource {
  Bytes left;

  size_t fill(MutableBytes room) override { return fuzz::fill(room, left, left.size()); }
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 2) return 0;
  const size_t pixels = load<uint16_t>(data);
  Chunk chunk;
  chunk.left = {data + 2, size - 2};
  webp::LosslessReader reader;
  if (!reader.open(chunk, pixels)) return 0;
  for (size_t bytes = 0; bytes < 4 * pixels;) {
    const Result<Bytes> rows = reader.nextRows();
    if (!rows) break;
    bytes += rows->size();
    if (rows->empty() || bytes > 4 * pixels) std::abort();
  }
  return 0;
}
