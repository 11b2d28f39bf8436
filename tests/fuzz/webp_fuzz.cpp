// The input is a VP8L chunk.
#include <cstdlib>

#include "formats/webp/lossless_reader.hpp"

using namespace splatpack;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 5) return 0;
  const auto sides = load<uint32_t>(data + 1);
  const size_t pixels = size_t{1 + (sides & 0x3FFF)} * (1 + ((sides >> 14) & 0x3FFF));
  // Large images are slow, so few inputs may be one. The history slides only past two million pixels.
  if (pixels > (size % 128 == 0 ? 2'200'000 : 65536)) return 0;
  webp::SpanSource chunk({data, size});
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
