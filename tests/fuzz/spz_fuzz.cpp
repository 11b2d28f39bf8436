// The input is an SPZ as it is after decompression.
#include "feed.hpp"
#include "formats/spz/reader.hpp"

using namespace splatpack;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Bytes input(data, size);
  spz::Reader reader;
  if (!reader.open(input)) return 0;
  const spz::Header& header = reader.header();
  fuzz::take(input, header.version < 4 ? spz::kOldHeaderBytes : header.table_offset);
  if (header.version >= 4 && !reader.checkStreams(fuzz::take(input, header.stream_count * spz::kStreamEntryBytes)))
    return 0;
  SplatSink sink;
  fuzz::openSink(sink, header.sh_degree, size);
  fuzz::readArrays(reader, header.count, input, sink);
  return 0;
}
