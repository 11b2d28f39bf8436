#include "feed.hpp"
#include "formats/ksplat/reader.hpp"

using namespace splatpack;

namespace {

/// Reads the first batch of a section. False if the file is too short for it, or its buckets too few.
bool readSection(ksplat::Reader& reader, const ksplat::Section& section, Bytes& input, SplatSink& sink) {
  const uint64_t length_bytes = uint64_t{section.partial_buckets} * sizeof(uint32_t);
  const uint64_t centre_bytes = uint64_t{section.bucket_count} * section.bucket_bytes;
  const uint64_t record_bytes = uint64_t{section.capacity} * section.record_bytes;
  if (length_bytes + centre_bytes + record_bytes > input.size()) return false;
  const Bytes lengths = fuzz::take(input, length_bytes);
  const Bytes centres = fuzz::take(input, centre_bytes);
  Bytes records = fuzz::take(input, record_bytes);

  const size_t count = std::min<size_t>(section.count, PlaneWindow::kCapacity);
  fuzz::fill(reader.window(0), records, record_bytes);
  for (size_t assigned = 0; reader.header().level > 0 && assigned < count;
       assigned = reader.assignBuckets(assigned, count)) {
    const size_t bucket = reader.bucket();
    if (bucket >= uint64_t{section.full_buckets} + section.partial_buckets) return false;
    Bytes later_centres = centres.subspan(bucket * section.bucket_bytes);
    Bytes later_lengths = lengths.subspan((bucket - std::min<size_t>(bucket, section.full_buckets)) * sizeof(uint32_t));
    fuzz::fill(reader.centreWindow(), later_centres, centre_bytes);
    fuzz::fill(reader.lengthWindow(), later_lengths, length_bytes);
  }
  reader.read(count, sink);
  return sink.collect() == count;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  Bytes input(data, size);
  ksplat::Reader reader;
  if (!reader.open(fuzz::take(input, ksplat::kFileHeaderBytes))) return 0;
  int sh_degree = 0;
  while (reader.sections().size() < reader.header().section_count) {
    if (!reader.addSection(fuzz::take(input, ksplat::kSectionHeaderBytes))) return 0;
    sh_degree = std::max(sh_degree, reader.sections().back().sh_degree);
  }
  SplatSink sink;
  fuzz::openSink(sink, sh_degree, size);
  for (size_t i = 0; i < reader.sections().size(); ++i) {
    if (!reader.startSection(i) || !readSection(reader, reader.sections()[i], input, sink)) break;
  }
  return 0;
}
