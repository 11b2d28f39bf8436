#include "formats/ksplat/file_writer.hpp"

#include "core/byte_string.hpp"
#include "formats/ksplat/reader.hpp"
#include "formats/ksplat/writer.hpp"

namespace splatpack::ksplat {
namespace {

int levelOf(const WriteOptions& options) { return options.compression_level.value_or(1); }

/// Appends all that precedes the records in a file of one section. Level 0 has no buckets.
Task<> appendHeaders(Writing& writing, const BucketWriter* buckets) {
  const int level = levelOf(writing.options);
  const int degree = writing.scene.format.sh_degree;
  const uint64_t count = co_await writing.nonZeroCount();
  const Bytes tables = buckets ? buckets->bucketTables() : Bytes();
  const uint64_t section_bytes = tables.size() + count * (kBaseBytes[level] + kShValueBytes[level] * shValues(degree));
  if (section_bytes > UINT32_MAX) {
    const Error error =
        makeError(code::kLimitExceeded, "A section of a .ksplat must be smaller than 4 GiB, and this one would take ",
                  section_bytes, " bytes.");
    co_await fail(withHint(error, "compressionLevel", "Raise compressionLevel."));
  }

  const float sh_range = buckets ? buckets->shRange() : 0;
  ByteString file;
  file.u8(0).u8(1).padTo(4).u32(1).u32(1).u32(count).u32(count).u16(level).padTo(36).f32(0 - sh_range).f32(sh_range);
  ByteString section;
  section.u32(count).u32(count);
  if (buckets) {
    section.u32(BucketWriter::kBucketSplats).u32(buckets->fullBuckets() + buckets->partialBuckets());
    section.f32(BucketWriter::kCubeSide).u32(kCentreBytes).u32(BucketWriter::kOffsetRange);
  }
  section.padTo(28).u32(section_bytes);
  if (buckets) section.u32(buckets->fullBuckets()).u32(buckets->partialBuckets());
  section.padTo(40).u16(degree).padTo(kSectionHeaderBytes);
  co_await writing.append(file.padTo(kFileHeaderBytes).append(section.bytes()).bytes());
  if (buckets) co_await writing.append(tables);
}

Task<> writeFloats(Writing& writing) {
  if (!writing.scene.count()) co_await writing.scene.prepass([] {});
  co_await appendHeaders(writing, nullptr);
  co_await writing.appendBatches(writeRows);
}

Task<> writeBuckets(Writing& writing) {
  co_await writing.hold(kBucketLimits, ".ksplat");
  BucketWriter buckets;
  co_await buckets.open(writing.encoder.store(), levelOf(writing.options));
  if (levelOf(writing.options) == 2) {
    const std::optional<Error> coarse =
        describeCoarseBytes(2 * buckets.shRange(), "At level 2, .ksplat holds all SH values",
                            {"compressionLevel", "Set compressionLevel to 1."});
    if (coarse) co_await writing.scene.refuseLoss(*coarse);
  }
  co_await appendHeaders(writing, &buckets);
  co_await writing.appendHeld(writing.progress, [&](size_t first, size_t count, uint8_t* out) {
    return buckets.write(first, count, writing.encoder.drift(), out);
  });
}

}  // namespace

FileFormat fileFormat(const WriteOptions& options) {
  const SceneNeeds needs{.name = ".ksplat",
                         .axes = "RDF",
                         .max_sh_degree = kMaxDegree,
                         .keeps_linear_color = false,
                         .keeps_antialiasing = false};
  FileFormat format = levelOf(options) == 0 ? FileFormat{needs, writeFloats} : FileFormat{needs, writeBuckets, 1};
  format.color_range = {0, 1};
  format.drift_hint = {"",
                       "The format rounds positions to a fixed step. Scale the scene up, or use compression level 0."};
  return format;
}

}  // namespace splatpack::ksplat
