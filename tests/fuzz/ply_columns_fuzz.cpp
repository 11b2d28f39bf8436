// Fuzzes the conversion of a plain PLY: both of its readers, the edits, and the row writer.
#include "edit/batch.hpp"
#include "edit/stages.hpp"
#include "feed.hpp"
#include "formats/ply/compressed_reader.hpp"
#include "formats/ply/extra_columns.hpp"
#include "formats/ply/plain_reader.hpp"
#include "formats/ply/plain_writer.hpp"
#include "write/encoder.hpp"

using namespace splatpack;

namespace {

void convert(const ply::Header& header, const InputInfo& info, ply::ExtraColumnReader& extras, Bytes body,
             size_t choice) {
  ply::PlainReader reader;
  if (!reader.open(header)) return;
  ply::RowWriter rows(choice % 2 == 0);
  extras.carry(info.columns);
  for (const ExtraColumn& column : info.columns) rows.addColumn(std::min(column.type, ScalarType::kF64));
  SplatSink sink;
  const auto batch = std::make_unique<Batch>();
  Encoder encoder;
  const int degree = std::max(reader.shDegree(), static_cast<int>(choice % 4));
  if (!sink.openForBlocks(reader.shDegree()) || !batch->open(degree, info.columns.size())) std::abort();
  if (!encoder.open(*batch)) std::abort();
  const std::array edits{stages::listed({0x12, 0x40}, stages::Keep::kFailing),
                         stages::move({{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, 2, {1, 2, 3})};
  while (!reader.done()) {
    const MutableBytes space = reader.inputSpace();
    const size_t added = fuzz::fill(space, body, choice % 3 == 0 ? 61 : body.size());
    if (extras.wantsBytes()) {
      std::ranges::copy(space.first(added), extras.appendInput(added));
      extras.read(body.empty());
    }
    if (!reader.read(added, body.empty(), sink)) return;
    const size_t bytes = sink.collectBlocks();
    batch->unpack({sink.blocks(), bytes}, reader.shDegree());
    // The two readers must agree on where rows are.
    if (!extras.fill(*batch)) std::abort();
    for (EditBlock& block : batch->blocks()) {
      for (const stages::Stage& stage : edits) stage(block);
    }
    batch->finish(encoder.drift());
    encoder.encode(
        [&](const EditBlock& block, Clamps& clamps, uint8_t* out) { return rows.write(block, clamps, out); });
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  const std::string_view text = file.substr(0, std::min(file.find('\n', file.find("end_header")), size - 1) + 1);
  const Result<ply::Header> header = ply::parseHeader(text);
  ply::ExtraColumnReader extras;
  InputInfo info;
  if (header && !ply::isCompressed(*header) && extras.open(text, *header, info)) {
    convert(*header, info, extras, Bytes(data, size).subspan(text.size()), size);
  }
  return 0;
}
