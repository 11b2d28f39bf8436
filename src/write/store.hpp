#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "spatial/spatial_order.hpp"
#include "write/quantize.hpp"

namespace splatpack {

/// Holds a whole scene, for the file types that reorder it. It grows by pages, so nothing is ever moved.
class SplatStore {
 public:
  /// How SH is held, in the block's order: as compressed PLY's own bytes, or as f16.
  enum class ShEncoding { kBytes, kHalves };

  /// What a file type holds. Splats are brought within it as they are added, so that each clamp is counted once.
  struct FormatLimits {
    ShEncoding sh = ShEncoding::kHalves;
    float max_log_scale = 0;
    float min_color = 0;
    float max_color = 1;
    float max_opacity = 1;
  };

  SplatStore(int sh_degree, const FormatLimits& limits);

  Status add(const Block& block, Clamps& clamps);

  size_t count() const { return count_; }
  int shDegree() const { return sh_degree_; }
  /// With the list of points and the ids that put the splats in order.
  size_t peakBytesPerSplat() const { return kRecordBytes + sh_bytes_ + sizeof(Point) + sizeof(uint32_t); }
  /// The largest magnitude of any SH value.
  float shPeak() const { return sh_peak_; }
  /// 16 bytes past the row can be read.
  const uint8_t* shRow(uint32_t id) const { return pages_[id / kPageSplats].sh.data() + id % kPageSplats * sh_bytes_; }

  std::array<float, 3> centre(uint32_t id) const { return load<std::array<float, 3>>(record(id)); }
  /// Every centre, in the order that they were added.
  Status listPoints(Buffer<Point>& points) const;

  /// Hands `take` the splats of `ids`, without SH, as blocks. Lanes past a block's count repeat its last splat,
  /// so they never widen a range. `take` also gets the place of the block among `ids`.
  template <typename Take>
  void readBlocks(std::span<const uint32_t> ids, const Take& take) const {
    Block block;
    for (size_t first = 0; first < ids.size(); first += kBlockSplats) {
      gather(ids.subspan(first, std::min(kBlockSplats, ids.size() - first)), block);
      take(block, first);
    }
  }

  /// The same, for `count` splats from `first` on.
  template <typename Take>
  void readBlocks(size_t first, size_t count, const Take& take) const {
    std::vector<uint32_t> ids(count);
    std::iota(ids.begin(), ids.end(), first);
    readBlocks(ids, take);
  }

 private:
  static constexpr size_t kPageSplats = 16384;
  /// Position and α; rotation; log scale and red; green and blue.
  static constexpr size_t kRecordBytes = 14 * sizeof(float);

  struct Page {
    Buffer<uint8_t> records;
    Buffer<uint8_t> sh;
  };

  const uint8_t* record(uint32_t id) const {
    return pages_[id / kPageSplats].records.data() + id % kPageSplats * kRecordBytes;
  }
  void encodeSh(const uint8_t* row, uint8_t* out) const;
  void gather(std::span<const uint32_t> ids, Block& block) const;

  int sh_degree_;
  FormatLimits limits_;
  size_t sh_bytes_;
  float sh_peak_ = 0;
  size_t count_ = 0;
  std::vector<Page> pages_;
};

}  // namespace splatpack
