// Every splat file type but PLY, to any layout. They share a module because each is far smaller than the sink.
#include "formats/glb/reader.hpp"
#include "formats/ksplat/reader.hpp"
#include "formats/sog/reader.hpp"
#include "formats/splat/reader.hpp"
#include "formats/spz/reader.hpp"
#include "sink.hpp"
#include "splat/affine.hpp"

namespace splatpack::bindings {
namespace {

using emscripten::base;
using emscripten::class_;
using emscripten::optional_override;

Bytes bytesOf(const std::string& bytes) { return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}; }

/// `bytes` are the 16 doubles of a column-major matrix, or none.
void place(WindowedReader& reader, const std::string& bytes) {
  std::array<double, 16> m;
  if (bytes.size() != sizeof m) return reader.setEdit(nullptr);
  std::memcpy(m.data(), bytes.data(), sizeof m);
  const Matrix3 linear{{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}};
  reader.setEdit(std::make_unique<Affine>(linear, std::array{m[12], m[13], m[14]}));
}

void bindWindowedReader() {
  class_<WindowedReader>("WindowedReader")
      .function("windowCount", &WindowedReader::windowCount)
      .function("stride", &WindowedReader::stride)
      .function("windowAddress", optional_override([](WindowedReader& reader, size_t index) {
                  return addressOf(reader.window(index).data());
                }))
      .function("place", &place)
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

void bindSpz() {
  using spz::Header, spz::Reader;
  emscripten::value_object<Header>("SpzHeader")
      .field("version", &Header::version)
      .field("count", &Header::count)
      .field("shDegree", &Header::sh_degree)
      .field("flags", &Header::flags)
      .field("streamCount", &Header::stream_count)
      .field("tableOffset", &Header::table_offset);
  class_<Reader, base<WindowedReader>>("SpzReader")
      .constructor<>()
      .function("open", optional_override([](Reader& reader, const std::string& header) {
                  return marshal(reader.open(bytesOf(header)));
                }))
      .function("header", &Reader::header)
      .function("checkStreams", optional_override([](Reader& reader, const std::string& table) {
                  return marshal(reader.checkStreams(bytesOf(table)));
                }));
}

void bindDotSplat() {
  using dot_splat::Reader;
  class_<Reader, base<WindowedReader>>("DotSplatReader")
      .constructor<>()
      .function("open", optional_override([](Reader& reader) { return marshal(reader.open()); }));
}

void bindKsplat() {
  using ksplat::Reader, ksplat::Section;
  emscripten::value_object<Section>("KsplatSection")
      .field("count", &Section::count)
      .field("capacity", &Section::capacity)
      .field("bucketCount", &Section::bucket_count)
      .field("fullBuckets", &Section::full_buckets)
      .field("partialBuckets", &Section::partial_buckets)
      .field("bucketBytes", &Section::bucket_bytes)
      .field("recordBytes", &Section::record_bytes)
      .field("shDegree", &Section::sh_degree);
  class_<Reader, base<WindowedReader>>("KsplatReader")
      .constructor<>()
      .function("open", optional_override([](Reader& reader, const std::string& header) {
                  return marshal(reader.open(bytesOf(header)));
                }))
      .function("level", optional_override([](Reader& reader) { return reader.header().level; }))
      .function("sectionCount", optional_override([](Reader& reader) { return reader.header().section_count; }))
      .function("addSection", optional_override([](Reader& reader, const std::string& header) {
                  return marshal(reader.addSection(bytesOf(header)));
                }))
      .function("section", optional_override([](Reader& reader, size_t index) { return reader.sections()[index]; }))
      .function("startSection",
                optional_override([](Reader& reader, size_t index) { return marshal(reader.startSection(index)); }))
      .function("bucket", &Reader::bucket)
      .function("centresAddress",
                optional_override([](Reader& reader) { return addressOf(reader.centreWindow().data()); }))
      .function("lengthsAddress",
                optional_override([](Reader& reader) { return addressOf(reader.lengthWindow().data()); }))
      .function("assignBuckets", &Reader::assignBuckets);
  emscripten::constant("ksplatBucketBatch", Reader::kBucketBatch);
}

void bindGltfSplats() {
  using glb::Reader;
  class_<Reader, base<WindowedReader>>("GltfSplatsReader")
      .constructor<>()
      .function("open", optional_override([](Reader& reader, int sh_degree, bool has_log_scale, bool has_dc,
                                             size_t color_components, bool has_opacity, size_t row_bytes,
                                             const std::string& offsets) {
                  return marshal(reader.open({sh_degree,
                                              has_log_scale,
                                              has_dc,
                                              color_components,
                                              has_opacity,
                                              row_bytes,
                                              {offsets.begin(), offsets.end()}}));
                }))
      .function("hasNegativeScale", &Reader::hasNegativeScale);
}

}  // namespace

EMSCRIPTEN_BINDINGS(splat_readers) {
  bindProblem();
  bindSink();
  bindWindowedReader();
  bindSog();
  bindSpz();
  bindDotSplat();
  bindKsplat();
  bindGltfSplats();
}

}  // namespace splatpack::bindings
