#include "feed.hpp"
#include "formats/ply/compressed_reader.hpp"
#include "formats/ply/plain_reader.hpp"
#include "formats/ply/point_size.hpp"

using namespace splatpack;

namespace {

void readPlain(const ply::Header& header, Bytes body, size_t choice) {
  ply::PlainReader reader;
  if (!reader.open(header)) return;
  if (reader.isPointCloud()) {
    Buffer<uint8_t> padded;
    if (!padded.allocate(body.size())) return;
    std::ranges::copy(body, padded.data());
    const float log_scale = ply::findPointLogScale(header, padded.span());
    if (!std::isfinite(log_scale)) std::abort();
    reader.setPointLogScale(log_scale);
  }
  if (choice % 7 == 0) reader.setLinear(true);
  if (const size_t row_bytes = reader.separateRowBytes())
    reader.rowSeemsLinear(body.first(std::min(row_bytes, body.size())));
  SplatSink sink;
  fuzz::openSink(sink, reader.shDegree(), choice);
  uint64_t count = 0;
  while (!reader.done()) {
    const size_t added = fuzz::fill(reader.inputSpace(), body, choice % 3 == 0 ? 61 : body.size());
    if (!reader.read(added, body.empty(), sink)) return;
    count += sink.collect();
  }
  if (count != reader.count()) std::abort();
}

void readCompressed(const ply::Header& header, Bytes body, size_t choice) {
  using Reader = ply::CompressedReader;
  Reader reader;
  if (!reader.open(header)) return;
  SplatSink sink;
  fuzz::openSink(sink, reader.shDegree(), choice);
  const auto count = static_cast<size_t>(std::min<uint64_t>({reader.count(), PlaneWindow::kCapacity, body.size()}));
  for (const Reader::Table table : {Reader::kChunks, Reader::kVertices, Reader::kSh}) {
    if (reader.element(table) == nullptr) continue;
    const size_t bytes = (table == Reader::kChunks ? (count + 255) / 256 : count) * reader.element(table)->row_bytes;
    fuzz::fill({reader.window(table), bytes}, body, bytes);
  }
  reader.read(count, sink);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  const size_t header_bytes = std::min(file.find('\n', file.find("end_header")), size - 1) + 1;
  const Result<ply::Header> header = ply::parseHeader(file.substr(0, header_bytes));
  if (header)
    (ply::isCompressed(*header) ? readCompressed : readPlain)(*header, Bytes(data, size).subspan(header_bytes), size);
  return 0;
}
