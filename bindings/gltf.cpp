#include <bit>

#include "accessor/dense.hpp"
#include "gltf/document.hpp"
#include "gltf/small_code.hpp"
#include "scratch.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::bindings {
namespace {

class Parser {
 public:
  /// Where to write the JSON, or 0 if there is no memory for it.
  uint32_t input(uint32_t bytes) { return json_.allocate(bytes) ? addressOf(json_.data()) : 0; }

  RawProblem parse(uint32_t max_depth) {
    const Status status = gltf::parseDocument(json_.span(), max_depth, document_);
    // JavaScript reads doubles far faster than 64-bit integers, and no field is past 2⁵³.
    for (uint32_t table = 0; table < gltf::kTableCount; table++) {
      for (int64_t& field : fields(table)) field = std::bit_cast<int64_t>(static_cast<double>(field));
    }
    return marshal(status);
  }

  uint32_t tableAddress(uint32_t table) { return addressOf(fields(table).data()); }
  uint32_t tableBytes(uint32_t table) { return fields(table).size_bytes(); }
  uint32_t blobAddress() { return addressOf(document_.blob.data()); }
  uint32_t features() { return document_.features; }
  uint32_t findingCount() { return document_.findings.size(); }
  uint32_t isError(uint32_t index) { return document_.findings[index].is_error; }
  RawProblem finding(uint32_t index) { return marshal(document_.findings[index].problem); }

 private:
  template <typename Row>
  static std::span<int64_t> fieldsOf(Buffer<Row>& rows) {
    return {reinterpret_cast<int64_t*>(rows.data()), rows.span().size_bytes() / sizeof(int64_t)};
  }

  std::span<int64_t> fields(uint32_t table) {
    if (table == gltf::kBuffers) return fieldsOf(document_.buffers);
    if (table == gltf::kImages) return fieldsOf(document_.images);
    return table == gltf::kViews ? fieldsOf(document_.views) : fieldsOf(document_.accessors);
  }

  Buffer<uint8_t> json_;
  gltf::Document document_;
};

// JavaScript holds a parser by its address, because Embind's support for classes would enlarge every glTF's download.
uint32_t createParser() { return addressOf(new Parser()); }
void deleteParser(uint32_t parser) { delete at<Parser>(parser); }

template <auto kMethod, typename... Arguments>
auto onParser(uint32_t parser, Arguments... arguments) {
  return (at<Parser>(parser)->*kMethod)(arguments...);
}

void restride(uint32_t from, uint32_t from_element, uint32_t from_column, uint32_t to, uint32_t to_element,
              uint32_t to_column, uint32_t count, uint32_t columns, uint32_t column_bytes) {
  if (to_element > columns * column_bytes) std::memset(at<uint8_t>(to), 0, count * to_element);
  accessor::restride(at<uint8_t>(from), {from_element, from_column}, at<uint8_t>(to), {to_element, to_column}, count,
                     columns, column_bytes);
}

void dequantize(uint32_t from, uint32_t type, uint32_t normalized, uint32_t to, uint32_t count) {
  accessor::dequantize(at<void>(from), static_cast<accessor::ComponentType>(type), normalized != 0,
                       at<float>(to, count));
}

uint32_t largestIndex(uint32_t from, uint32_t count, uint32_t bytes_each) {
  return accessor::largestIndex({at<void>(from), count, bytes_each});
}

/// `range` holds the minimum of each component, and then the maximum of each.
uint32_t extendRange(uint32_t from, uint32_t count, uint32_t range, uint32_t components) {
  const std::span<float> both = at<float>(range, 2 * components);
  return accessor::extendRange(at<float>(from, count), both.first(components), both.last(components));
}

void addWeighted(uint32_t from, float weight, uint32_t sums, uint32_t count) {
  accessor::addWeighted(at<float>(from, count), weight, at<float>(sums, count));
}

}  // namespace

EMSCRIPTEN_BINDINGS(gltf) {
  bindProblem();
  bindScratch();
  emscripten::function("createParser", &createParser);
  emscripten::function("deleteParser", &deleteParser);
  emscripten::function("input", &onParser<&Parser::input, uint32_t>);
  emscripten::function("parse", &onParser<&Parser::parse, uint32_t>);
  emscripten::function("tableAddress", &onParser<&Parser::tableAddress, uint32_t>);
  emscripten::function("tableBytes", &onParser<&Parser::tableBytes, uint32_t>);
  emscripten::function("blobAddress", &onParser<&Parser::blobAddress>);
  emscripten::function("features", &onParser<&Parser::features>);
  emscripten::function("findingCount", &onParser<&Parser::findingCount>);
  emscripten::function("isError", &onParser<&Parser::isError, uint32_t>);
  emscripten::function("finding", &onParser<&Parser::finding, uint32_t>);
  emscripten::function("restride", &restride);
  emscripten::function("dequantize", &dequantize);
  emscripten::function("largestIndex", &largestIndex);
  emscripten::function("extendRange", &extendRange);
  emscripten::function("addWeighted", &addWeighted);
}

}  // namespace splatpack::bindings

SPLATPACK_SMALL_CODE_END
