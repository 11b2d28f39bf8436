// JSON and WebP are read before this reader, so the input is what they would give: version, SH degree, palette entries,
// the tables, the palette's pixels, and then each image's.
#include "feed.hpp"
#include "formats/sog/reader.hpp"

using namespace splatpack;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 3) return 0;
  const int sh_degree = data[1] % 8;
  const size_t entries = data[2];
  sog::Reader reader;
  if (!reader.open(data[0] % 4, sh_degree, entries)) return 0;
  Bytes input(data + 3, size - 3);
  fuzz::fill({reinterpret_cast<uint8_t*>(&reader.tables()), sizeof(sog::Tables)}, input, sizeof(sog::Tables));
  fuzz::fill(reader.paletteWindow(), input, entries * shCoefficients(sh_degree) * sog::kPixelBytes);
  reader.addToPalette(entries);
  SplatSink sink;
  fuzz::openSink(sink, sh_degree, size);
  fuzz::readArrays(reader, input.size() / (reader.windowCount() * sog::kPixelBytes), input, sink);
  return 0;
}
