#pragma once

#include "splat/drift.hpp"
#include "write/store.hpp"

namespace splatpack::ply {

inline constexpr SplatStore::FormatLimits kCompressedLimits{.sh = SplatStore::ShEncoding::kBytes,
                                                            .max_log_scale = -kFlatLogScale,
                                                            .min_color = -kLargestHalf,
                                                            .max_color = kLargestHalf};

/// Writes the three tables of a compressed PLY from a store of `kCompressedLimits`.
class CompressedWriter {
 public:
  enum Table { kChunks, kVertices, kSh };

  Status open(const SplatStore& store);

  /// Writes a table's rows for `count` splats from `first`, which starts a chunk. Returns their size in bytes.
  /// May touch 16 bytes more. Tables must be written in their order.
  size_t write(Table table, size_t first, size_t count, Drift& drift, uint8_t* out);

  /// The widest range of colours that the 8 bits of a chunk have had to cover.
  float colorRange() const { return color_range_; }

 private:
  const SplatStore* store_ = nullptr;
  float color_range_ = 0;
  Buffer<uint32_t> order_;
  /// First a point for each splat, to be ordered; then its row of vertices, so that it is fetched from the store once.
  Buffer<Point> rows_;
};

}  // namespace splatpack::ply
