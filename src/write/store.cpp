#include "write/store.hpp"

#include "splat/rows.hpp"

namespace splatpack {
namespace {

/// Compressed PLY's SH bytes cover this much on each side of zero.
constexpr float kShByteRange = 4;
/// Half a step of an 8-bit colour or α.
constexpr float kByteSlack = 0.5F / 255;
/// Where each group of four floats lies in a record. The last two overlap.
constexpr size_t kGroupOffsets[] = {0, 16, 32, 40};

}  // namespace

SplatStore::SplatStore(int sh_degree, const FormatLimits& limits)
    : sh_degree_(sh_degree),
      limits_(limits),
      sh_bytes_(shValues(sh_degree) * (limits.sh == ShEncoding::kHalves ? 2 : 1)) {}

void SplatStore::encodeSh(const uint8_t* row, uint8_t* out) const {
  const size_t values = shValues(sh_degree_);
  for (size_t i = 0; i < values; i += 4) {
    const Float4 four = Float4::load(row + i * sizeof(float));
    if (limits_.sh == ShEncoding::kHalves) {
      storeShorts(out + 2 * i, toHalf(four));
    } else {
      storeBytes(out + i, roundToInt(floor(clamp(four, -kShByteRange, kShByteRange) * (128 / kShByteRange))) + 128);
    }
  }
}

Status SplatStore::add(const Block& block, Clamps& clamps) {
  while (pages_.size() * kPageSplats < count_ + block.count) {
    Page& page = pages_.emplace_back();
    if (!page.records.allocate(kPageSplats * kRecordBytes) || !page.sh.allocate(kPageSplats * sh_bytes_)) {
      pages_.clear();
      return Problem{code::kOutOfMemory, "",
                     text({"This file type is sorted in memory, and memory ran out after ", std::exchange(count_, 0),
                           " splats. Lower maxShDegree, crop the scene, or write PLY or SPZ."})};
    }
  }

  uint8_t records[kBlockSplats * kRecordBytes];
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    Lanes<3> s = block.log_scale.load(i);
    Lanes<3> c = block.color.load(i);
    for (size_t axis = 0; axis < 3; ++axis) {
      s[axis] = clamps.limit(Clamps::kScale, max(s[axis], kFlatLogScale), kFlatLogScale, limits_.max_log_scale);
      c[axis] = clamps.limit(Clamps::kColor, c[axis], limits_.min_color, limits_.max_color, kByteSlack);
    }
    const Float4 opacity = clamps.limit(Clamps::kOpacity, block.opacity.load(i), 0, limits_.max_opacity, kByteSlack);
    const Lanes<4> groups[] = {
        {x, y, z, opacity}, block.rotation.load(i), {s[0], s[1], s[2], c[0]}, {s[2], c[0], c[1], c[2]}};
    for (size_t g = 0; g < 4; ++g) storeRows(records + i * kRecordBytes + kGroupOffsets[g], kRecordBytes, groups[g]);
  }

  clamps.countSh(block, limits_.sh == ShEncoding::kHalves ? kLargestHalf : kShByteRange);
  for (size_t i = 0; i < block.count; ++i, ++count_) {
    Page& page = pages_[count_ / kPageSplats];
    const size_t row = count_ % kPageSplats;
    std::memcpy(page.records.data() + row * kRecordBytes, records + i * kRecordBytes, kRecordBytes);
    encodeSh(block.shRow(i), page.sh.data() + row * sh_bytes_);
    sh_peak_ = std::max(sh_peak_, std::min(block.sh_peak[i], kLargestHalf));
  }
  return {};
}

void SplatStore::gather(std::span<const uint32_t> ids, Block& block) const {
  block.count = ids.size();
  // Copied first, in a loop short enough that many cache misses overlap.
  uint8_t records[kBlockSplats * kRecordBytes];
  for (size_t i = 0; i < roundUp<size_t>(ids.size(), 4); ++i) {
    std::memcpy(records + i * kRecordBytes, record(ids[std::min(i, ids.size() - 1)]), kRecordBytes);
  }
  for (size_t i = 0; i < ids.size(); i += 4) {
    const auto group = [&](size_t g) {
      return loadRows<Float4>(records + i * kRecordBytes + kGroupOffsets[g], kRecordBytes);
    };
    const Lanes<4> position = group(0), scale = group(2), color = group(3);
    block.position.store(i, {position[0], position[1], position[2]});
    block.opacity.store(i, position[3]);
    block.rotation.store(i, group(1));
    block.log_scale.store(i, {scale[0], scale[1], scale[2]});
    block.color.store(i, {color[1], color[2], color[3]});
  }
}

Status SplatStore::listPoints(Buffer<Point>& points) const {
  SPLATPACK_TRY(points.allocate(count_));
  for (uint32_t id = 0; id < count_; ++id) points[id] = {centre(id), id};
  return {};
}

}  // namespace splatpack
