#pragma once

#include "splat/windowed_reader.hpp"

namespace splatpack::ksplat {

inline constexpr size_t kFileHeaderBytes = 4096;
inline constexpr size_t kSectionHeaderBytes = 1024;
inline constexpr size_t kCentreBytes = 12;
inline constexpr int kMaxDegree = 2;

/// Bytes of a record before its SH, and of each SH value, by compression level.
inline constexpr std::array<size_t, 3> kBaseBytes{44, 24, 24};
inline constexpr std::array<size_t, 3> kShValueBytes{4, 2, 1};

struct FileHeader {
  uint32_t section_count = 0;
  int level = 0;
  /// What level 2's SH bytes 0 and 255 stand for.
  float min_sh = 0;
  float max_sh = 0;
};

/// A section's data is a length for each partial bucket, a centre for each bucket, and `capacity` records.
struct Section {
  uint32_t count = 0;
  uint32_t capacity = 0;
  uint32_t bucket_size = 0;
  uint32_t bucket_count = 0;
  uint32_t full_buckets = 0;
  uint32_t partial_buckets = 0;
  uint32_t bucket_bytes = 0;
  uint32_t record_bytes = 0;
  /// A position code `v` stands for `centre + (v - range)·step`.
  float range = 0;
  float step = 0;
  int sh_degree = 0;
};

Result<FileHeader> parseFileHeader(Bytes bytes);
Result<Section> parseSection(Bytes bytes, const FileHeader& file, size_t index);

/// Reads GaussianSplats3D's .ksplat, one section at a time. The caller fills the window of records, and above level 0
/// has `assignBuckets` find each record's centre.
class Reader : public WindowedReader {
 public:
  static constexpr size_t kBucketBatch = 256;

  Status open(Bytes header);
  Status addSection(Bytes header);
  const FileHeader& header() const { return header_; }
  const std::vector<Section>& sections() const { return sections_; }

  Status startSection(size_t index);

  /// The bucket of the next record, or an empty bucket before that one.
  uint32_t bucket() const { return bucket_; }
  /// The caller fills these windows with `kBucketBatch` centres, starting at `bucket()`, and with as many lengths,
  /// starting at the first partial bucket among those.
  MutableBytes centreWindow() { return centres_; }
  MutableBytes lengthWindow() { return lengths_; }
  /// Finds centres for the batch's records from `assigned` up to `count`, as far as the buckets in the windows reach.
  /// Returns how many records then have one. It also stops at the end of the section's buckets.
  size_t assignBuckets(size_t assigned, size_t count);

 private:
  enum Window { kRecords, kRecordCentres };

  void decode(size_t first, Block& block) const override;
  void decodeSh(const uint8_t* values, Block& block) const;

  FileHeader header_;
  std::vector<Section> sections_;
  Section section_;
  uint32_t bucket_ = 0;
  uint32_t used_of_bucket_ = 0;
  std::array<uint8_t, kBucketBatch * kCentreBytes> centres_{};
  std::array<uint8_t, kBucketBatch * sizeof(uint32_t)> lengths_{};
};

}  // namespace splatpack::ksplat
