#pragma once

#include "splat/drift.hpp"
#include "write/store.hpp"

namespace splatpack::ksplat {

/// Writes a block, whose SH degree is at most 2, as level-0 records. Returns their size in bytes. It may overwrite up
/// to three more records.
size_t writeRows(const Block& block, Clamps& clamps, uint8_t* out);

/// The maximum log scale is the logarithm of the largest f16.
inline constexpr SplatStore::FormatLimits kBucketLimits{.max_log_scale = 11.0898F};

/// Writes the one section of a level-1 or level-2 file from a store of `kBucketLimits`.
class BucketWriter {
 public:
  static constexpr size_t kBucketSplats = 256;
  /// The side of the cubes that space is cut into. A position is a 16-bit offset from the centre of its cube.
  static constexpr float kCubeSide = 5;
  static constexpr int32_t kOffsetRange = 32767;

  Status open(const SplatStore& store, int level);

  size_t fullBuckets() const { return full_buckets_; }
  size_t partialBuckets() const { return partial_buckets_; }
  /// What precedes the records: the length of each partial bucket, then the centre of every bucket.
  Bytes bucketTables() const { return tables_.span(); }
  /// Level 2's SH bytes cover this much on each side of zero.
  float shRange() const { return store_->shPeak() > 0 ? store_->shPeak() : 1; }

  /// Writes `count` records, starting at `first`. Returns their size in bytes. It may overwrite up to three more
  /// records.
  size_t write(size_t first, size_t count, Drift& drift, uint8_t* out) const;

 private:
  const SplatStore* store_ = nullptr;
  int level_ = 1;
  size_t full_buckets_ = 0;
  size_t partial_buckets_ = 0;
  Buffer<uint8_t> tables_;
  Buffer<uint32_t> order_;
};

}  // namespace splatpack::ksplat
