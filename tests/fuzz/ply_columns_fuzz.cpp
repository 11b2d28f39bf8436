// A plain PLY's way through a conversion: both of its readers, edits, and the rows that are written.
#include "edit/editor.hpp"
#include "feed.hpp"
#include "formats/ply/compressed_reader.hpp"
#include "formats/ply/further_reader.hpp"
#include "formats/ply/plain_reader.hpp"
#include "formats/ply/plain_writer.hpp"
#include "write/encoder.hpp"

using namespace splatpack;

namespace {

/// Has every column that can be carried written in its own type, or as a double. Returns how many there are.
size_t carryAll(ply::FurtherReader& further, ply::RowWriter& rows) {
  size_t count = 0;
  for (size_t i = 0; i < further.unread().size(); ++i) {
    const ply::Property& property = *further.unread()[i];
    if (property.length_type != ply::Type::kNone) continue;
    further.carry(i, count++);
    rows.addColumn(std::min(property.type, ply::Type::kF64));
  }
  return count;
}

void convert(const ply::Header& header, ply::FurtherReader& further, Bytes body, size_t choice) {
  ply::PlainReader reader;
  if (!reader.open(header)) return;
  ply::RowWriter rows(choice % 2 == 0);
  SplatSink sink;
  const auto editor = std::make_unique<Editor>();
  Encoder encoder;
  const int degree = std::max(reader.shDegree(), static_cast<int>(choice % 4));
  if (!sink.openForBlocks(reader.shDegree()) || !editor->open(degree, carryAll(further, rows))) std::abort();
  if (!encoder.open(*editor)) std::abort();
  Edits edits{stages::listed("\x12\x40", stages::Keep::kFailing),
              stages::move({{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, 2, {1, 2, 3})};
  while (!reader.done()) {
    const MutableBytes room = reader.room();
    const size_t added = fuzz::fill(room, body, choice % 3 == 0 ? 61 : body.size());
    if (further.wantsBytes()) {
      std::ranges::copy(room.first(added), further.room(added));
      further.read(body.empty());
    }
    if (!reader.read(added, body.empty(), sink)) return;
    const size_t bytes = sink.collectBlocks();
    std::copy_n(sink.blocks(), bytes, editor->packed());
    editor->unpack(bytes, reader.shDegree());
    // The two readers must agree on where rows are.
    for (EditBlock& block : editor->blocks()) {
      if (!further.fill(block)) std::abort();
    }
    editor->apply(edits);
    editor->finish(true);
    encoder.encode(
        [&](const EditBlock& block, Clamps& clamps, uint8_t* out) { return rows.write(block, clamps, out); });
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  const std::string_view text = file.substr(0, std::min(file.find('\n', file.find("end_header")), size - 1) + 1);
  const Result<ply::Header> header = ply::parseHeader(text);
  ply::FurtherReader further;
  if (further.open(text) && header && !ply::isCompressed(*header)) {
    convert(*header, further, Bytes(data, size).subspan(text.size()), size);
  }
  return 0;
}
