#include "feed.hpp"
#include "formats/splat/reader.hpp"

using namespace splatpack;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  dot_splat::Reader reader;
  if (!reader.open()) return 0;
  SplatSink sink;
  fuzz::openSink(sink, 0, size);
  fuzz::readArrays(reader, size / dot_splat::kRecordBytes, {data, size}, sink);
  return 0;
}
