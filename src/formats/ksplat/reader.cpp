#include "formats/ksplat/reader.hpp"

#include <algorithm>
#include <cmath>

#include "splat/dequantize.hpp"
#include "splat/rows.hpp"

namespace splatpack::ksplat {
namespace {

/// Keeps the list of sections to a few megabytes.
constexpr uint32_t kMaxSections = 65536;
constexpr uint32_t kDefaultRange = 32767;
constexpr float kDefaultShBound = 1.5F;

Problem badHeader(uint64_t offset, std::string_view what) {
  return {code::kInvalidHeader, text({"byte ", offset}), text({"In a .ksplat, ", what, "."})};
}

Problem cutShort() { return {code::kTruncated, "", "The file ends inside its .ksplat headers."}; }

void decodeFloatRecords(const uint8_t* records, size_t stride, Block& block) {
  for (size_t i = 0; i < block.count; i += 4, records += 4 * stride) {
    const auto [x, y, z, sx] = loadRows<Float4>(records, stride);
    const auto [sy, sz, qw, qx] = loadRows<Float4>(records + 16, stride);
    const auto [qy, qz, color, unused] = loadRows<Float4>(records + 32, stride);
    block.position.store(i, {x, y, z});
    block.log_scale.store(i, {log(sx), log(sy), log(sz)});
    block.rotation.store(i, {qx, qy, qz, qw});
    storeByteColors(bitsOf(color), i, block);
  }
}

void decodeHalfRecords(const uint8_t* records, const uint8_t* centres, const Section& section, Block& block) {
  const size_t stride = section.record_bytes;
  const auto offset = [&](Int4 code) { return (toFloat(code & 0xFFFF) - section.range) * section.step; };
  for (size_t i = 0; i < block.count; i += 4, records += 4 * stride) {
    const auto [x_y, z_sx, sy_sz, qw_qx] = loadRows<Int4>(records, stride);
    const auto last = loadRows<Int4>(records + 16, stride);
    const auto [cx, cy, cz] = loadTriples(centres + kCentreBytes * i);
    block.position.store(i, {cx + offset(x_y), cy + offset(x_y >> 16), cz + offset(z_sx)});
    block.log_scale.store(i, {log(fromHalf(z_sx >> 16)), log(fromHalf(sy_sz)), log(fromHalf(sy_sz >> 16))});
    block.rotation.store(i, {fromHalf(qw_qx >> 16), fromHalf(last[0]), fromHalf(last[0] >> 16), fromHalf(qw_qx)});
    storeByteColors(last[1], i, block);
  }
}

/// A record stores the degree-1 SH of all three channels, and then their degree-2 SH. `four(values, slot)` loads four
/// values from a slot.
template <typename Four>
void expandShRows(const uint8_t* values, size_t stride, int degree, Block& block, Four four) {
  const size_t count = block.count;
  const size_t coefficients = shCoefficients(block.sh_degree);
  float* out = block.ownShRows();
  for (size_t i = 0; i < count; ++i, values += stride) {
    for (size_t c = 0; c < 3; ++c, out += coefficients) {
      four(values, 3 * c).store(out);
      out[3] = 0;
      if (degree < 2) continue;
      four(values, 9 + 5 * c).store(out + 3);
      four(values, 10 + 5 * c).store(out + 4);
    }
  }
}

}  // namespace

Result<FileHeader> parseFileHeader(Bytes bytes) {
  if (bytes.size() < kFileHeaderBytes) return cutShort();
  if (bytes[0] != 0 || bytes[1] < 1) {
    return Problem{
        code::kUnsupportedVersion, "byte 0",
        text({"The file is .ksplat version ", bytes[0], ".", bytes[1], ", and splatpack reads version 0.1."})};
  }
  FileHeader header{.section_count = load<uint32_t>(&bytes[4]),
                    .level = load<uint16_t>(&bytes[20]),
                    .min_sh = load<float>(&bytes[36]),
                    .max_sh = load<float>(&bytes[40])};
  if (header.section_count > kMaxSections) return badHeader(4, "the section limit is 65536");
  if (header.level > 2) return badHeader(20, text({"the compression level must be 0, 1 or 2, not ", header.level}));
  if (header.min_sh == 0) header.min_sh = -kDefaultShBound;
  if (header.max_sh == 0) header.max_sh = kDefaultShBound;
  return header;
}

Result<Section> parseSection(Bytes bytes, const FileHeader& file, size_t index) {
  if (bytes.size() < kSectionHeaderBytes) return cutShort();
  const uint64_t start = kFileHeaderBytes + index * kSectionHeaderBytes;
  const auto word = [&](size_t offset) { return load<uint32_t>(&bytes[offset]); };
  Section section{.count = word(0),
                  .capacity = word(4),
                  .bucket_size = word(8),
                  .bucket_count = word(12),
                  .full_buckets = word(32),
                  .partial_buckets = word(36),
                  .bucket_bytes = load<uint16_t>(&bytes[20]),
                  .range = static_cast<float>(word(24) == 0 ? kDefaultRange : word(24)),
                  .sh_degree = load<uint16_t>(&bytes[40])};
  // GaussianSplats3D reads the capacity, and leaves the count at zero in a buffer that it filled progressively.
  if (section.count == 0) section.count = section.capacity;
  if (section.count > section.capacity) {
    return badHeader(start, text({"a section for ", section.capacity, " splats cannot have ", section.count}));
  }
  if (section.sh_degree > kMaxDegree) {
    return badHeader(start + 40, text({"the SH degree must be 0, 1 or 2, not ", section.sh_degree}));
  }
  section.record_bytes = kBaseBytes[file.level] + shValues(section.sh_degree) * kShValueBytes[file.level];
  if (file.level == 0 || section.count == 0) return section;

  section.step = load<float>(&bytes[16]) / (2 * section.range);
  if (!std::isfinite(section.step)) return badHeader(start + 16, "the block size must be finite");
  if (section.bucket_bytes != kCentreBytes) return badHeader(start + 20, "a bucket must be 12 bytes");
  if (uint64_t{section.full_buckets} + section.partial_buckets > section.bucket_count) {
    return badHeader(start + 12, "a section has more buckets than it declares");
  }
  return section;
}

Status Reader::open(Bytes header) {
  const Result<FileHeader> parsed = parseFileHeader(header);
  SPLATPACK_TRY(parsed);
  header_ = *parsed;
  sections_.clear();
  return {};
}

Status Reader::addSection(Bytes header) {
  const Result<Section> parsed = parseSection(header, header_, sections_.size());
  SPLATPACK_TRY(parsed);
  sections_.push_back(*parsed);
  return {};
}

Status Reader::startSection(size_t index) {
  section_ = sections_[index];
  bucket_ = used_of_bucket_ = 0;
  return setWindows(std::array<size_t, 2>{section_.record_bytes, kCentreBytes});
}

size_t Reader::assignBuckets(size_t assigned, size_t count) {
  const uint32_t first = bucket_;
  const uint32_t first_partial = std::max(first, section_.full_buckets);
  uint8_t* out = window(kRecordCentres).data();
  while (assigned < count && bucket_ - first < kBucketBatch &&
         bucket_ < section_.full_buckets + section_.partial_buckets) {
    const uint32_t length = bucket_ < first_partial
                                ? section_.bucket_size
                                : load<uint32_t>(&lengths_[(bucket_ - first_partial) * sizeof(uint32_t)]);
    for (; assigned < count && used_of_bucket_ < length; ++assigned, ++used_of_bucket_) {
      std::memcpy(out + assigned * kCentreBytes, &centres_[(bucket_ - first) * kCentreBytes], kCentreBytes);
    }
    if (used_of_bucket_ < length) break;
    ++bucket_;
    used_of_bucket_ = 0;
  }
  return assigned;
}

void Reader::decodeSh(const uint8_t* values, Block& block) const {
  const int degree = std::min(section_.sh_degree, block.sh_degree);
  const auto expand = [&](auto four) { expandShRows(values, section_.record_bytes, degree, block, four); };
  if (header_.level == 0) {
    expand([](const uint8_t* record, size_t slot) { return Float4::load(record + 4 * slot); });
  } else if (header_.level == 1) {
    expand([](const uint8_t* record, size_t slot) { return fromHalf(Int4(wasm_u32x4_load16x4(record + 2 * slot))); });
  } else {
    const Float4 min_value = header_.min_sh;
    const Float4 step = (header_.max_sh - header_.min_sh) / 255;
    expand(
        [&](const uint8_t* record, size_t slot) { return toFloat(Int4::loadBytes(record + slot)) * step + min_value; });
  }
}

void Reader::decode(size_t first, Block& block) const {
  const uint8_t* records = at(kRecords, first);
  if (header_.level == 0) {
    decodeFloatRecords(records, section_.record_bytes, block);
  } else {
    decodeHalfRecords(records, at(kRecordCentres, first), section_, block);
  }
  paddedShRows(block, section_.sh_degree);
  if (section_.sh_degree > 0 && block.sh_degree > 0) decodeSh(records + kBaseBytes[header_.level], block);
}

}  // namespace splatpack::ksplat
