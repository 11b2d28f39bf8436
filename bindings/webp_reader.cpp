// Lossless WebP, for SOG. A module of its own, as workers that decode only images need no sink.
#include <emscripten/val.h>

#include "common.hpp"
#include "formats/webp/lossless_reader.hpp"

namespace splatpack::bindings {
namespace {

class WebpImage : webp::ByteSource {
 public:
  /// `fill(address, out)` copies the next bytes of the VP8L chunk into the heap, and says how many they were.
  RawProblem open(emscripten::val fill, uint32_t pixels) {
    fill_ = std::move(fill);
    return marshal(reader_.open(*this, pixels));
  }
  RawProblem nextRows() {
    const Result<Bytes> rows = reader_.nextRows();
    rows_ = *rows;
    return marshal(rows);
  }
  uint32_t rowsAddress() const { return addressOf(rows_.data()); }
  size_t rowsBytes() const { return rows_.size(); }

 private:
  size_t fill(MutableBytes out) override { return fill_(addressOf(out.data()), out.size()).as<size_t>(); }

  emscripten::val fill_;
  webp::LosslessReader reader_;
  Bytes rows_;
};

}  // namespace

EMSCRIPTEN_BINDINGS(webp_reader) {
  bindProblem();
  emscripten::class_<WebpImage>("WebpImage")
      .constructor<>()
      .function("open", &WebpImage::open)
      .function("nextRows", &WebpImage::nextRows)
      .function("rowsAddress", &WebpImage::rowsAddress)
      .function("rowsBytes", &WebpImage::rowsBytes);
}

}  // namespace splatpack::bindings
