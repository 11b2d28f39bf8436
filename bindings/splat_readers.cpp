// Every splat file type but PLY, to any layout. They share a module because each is far smaller than the sink.
#include "formats/sog/reader.hpp"
#include "sink.hpp"

namespace splatpack::bindings {
namespace {

using emscripten::base;
using emscripten::class_;
using emscripten::optional_override;

void bindWindowedReader() {
  class_<WindowedReader>("WindowedReader")
      .function("windowCount", &WindowedReader::windowCount)
      .function("stride", &WindowedReader::stride)
      .function("windowAddress", optional_override([](WindowedReader& reader, size_t index) {
                  return addressOf(reader.window(index).data());
                }))
      .function("read", &WindowedReader::read);
}

void bindSog() {
  using sog::Reader;
  class_<Reader, base<WindowedReader>>("SogReader")
      .constructor<>()
      .function("open", optional_override([](Reader& reader, int version, int sh_degree, size_t palette_entries) {
                  return marshal(reader.open(version, sh_degree, palette_entries));
                }))
      // Eight tables of 256 floats, then six doubles.
      .function("tablesAddress", optional_override([](Reader& reader) { return addressOf(&reader.tables()); }))
      .function("paletteAddress",
                optional_override([](Reader& reader) { return addressOf(reader.paletteWindow().data()); }))
      .function("addToPalette", &Reader::addToPalette);
  emscripten::constant("sogPaletteBatch", Reader::kPaletteBatch);
}

}  // namespace

EMSCRIPTEN_BINDINGS(splat_readers) {
  bindProblem();
  bindSink();
  bindWindowedReader();
  bindSog();
}

}  // namespace splatpack::bindings
