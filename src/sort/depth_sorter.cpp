#include "sort/depth_sorter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/simd.hpp"

namespace splatpack {
namespace {

/// Keys are linear in depth below this, so that no bits go on the octaves next to zero.
constexpr float kLinearBelow = 0x1p-6F;
/// Keeps the difference of any two keys within 31 bits.
constexpr float kFarthest = 0x1p60F;

/// An integer that grows with `z`, about as its logarithm does, on both sides of zero. A NaN counts as zero.
Int4 keyOf(Float4 z) {
  const Int4 size = bitsOf(clamp(abs(z), 0.0F, kFarthest) + kLinearBelow) - bitsOf(Float4(kLinearBelow));
  return size ^ shiftSigned(bitsOf(z), 31);
}

struct KeyRange {
  Int4 least = INT32_MAX;
  Int4 greatest = INT32_MIN;
};

struct Row {
  Float4 x, y, z, w;

  explicit Row(const float* row) : x(row[0]), y(row[1]), z(row[2]), w(row[3]) {}
  Float4 operator()(Float4 px, Float4 py, Float4 pz) const { return (x * px + y * py) + (z * pz + w); }
};

/// Writes whole vectors: the next run, or the buffer's slack, takes what spills over.
template <bool kRadial>
KeyRange writeKeys(const Centres& centres, SortRun run, const ViewTransform& transform, uint32_t* keys,
                   KeyRange range) {
  const float* xs = centres.axis(0) + run.offset;
  const float* ys = centres.axis(1) + run.offset;
  const float* zs = centres.axis(2) + run.offset;
  const Row right(&transform[0]), up(&transform[4]), back(&transform[8]);
  const auto keyAt = [&](uint32_t i) {
    const Float4 x = Float4::load(xs + i), y = Float4::load(ys + i), z = Float4::load(zs + i);
    const Float4 view_z = back(x, y, z);
    if constexpr (!kRadial) return keyOf(view_z);
    const Float4 view_x = right(x, y, z), view_y = up(x, y, z);
    return keyOf(-sqrt(view_x * view_x + view_y * view_y + view_z * view_z));
  };
  const auto put = [&](uint32_t i, Int4 key) {
    key.store(keys + i);
    range = {min(range.least, key), max(range.greatest, key)};
  };
  uint32_t i = 0;
  for (; i + 4 <= run.count; i += 4) put(i, keyAt(i));
  if (i < run.count) {
    const Int4 key = keyAt(i);
    put(i, select(Int4(0, 1, 2, 3) < static_cast<int32_t>(run.count - i), key, key.lane<0>()));
  }
  return range;
}

}  // namespace

Status DepthSorter::reserve(uint64_t count) {
  if (count <= std::min(keys_.size(), items_.size())) return {};
  // A scene that is arriving grows with every sort.
  const uint64_t capacity = count + count / 8;
  SPLATPACK_TRY(keys_.allocate(capacity));
  return items_.allocate(capacity);
}

Status DepthSorter::sort(std::span<const Centres> sources, std::span<const SortRun> runs,
                         std::span<const ViewTransform> transforms, bool radial) {
  count_ = 0;
  uint64_t total = 0;
  for (const SortRun& run : runs) {
    if (run.source >= sources.size() || run.transform >= transforms.size() ||
        uint64_t{run.offset} + run.count > sources[run.source].count()) {
      return Problem{code::kInvalidReference, "", "A run of splats lies outside its source."};
    }
    total += run.count;
  }
  if (total == 0) return {};
  SPLATPACK_TRY(reserve(total));
  const auto count = static_cast<size_t>(total);
  uint32_t* const keys = keys_.data();
  Item* const items = items_.data();

  KeyRange range;
  uint32_t* next = keys;
  for (const SortRun& run : runs) {
    range =
        (radial ? writeKeys<true> : writeKeys<false>)(sources[run.source], run, transforms[run.transform], next, range);
    next += run.count;
  }

  const auto least = static_cast<uint32_t>(leastLane(range.least));
  const uint32_t spread = static_cast<uint32_t>(greatestLane(range.greatest)) - least;
  const int shift = std::max(0, static_cast<int>(std::bit_width(spread)) - kLowBits - kHighBits);
  constexpr uint32_t kLowMask = (1U << kLowBits) - 1;
  uint32_t* const low = low_.data();
  uint32_t* const high = high_.data();
  low_.fill(0);
  high_.fill(0);
#pragma clang loop unroll_count(4)
  for (size_t i = 0; i < count; i++) {
    const uint32_t key = (keys[i] - least) >> shift;
    low[key & kLowMask]++;
    high[key >> kLowBits]++;
  }
  std::exclusive_scan(low_.begin(), low_.end(), low_.begin(), 0U);
  std::exclusive_scan(high_.begin(), high_.end(), high_.begin(), 0U);

  next = keys;
  for (const SortRun run : runs) {
#pragma clang loop unroll_count(4)
    for (uint32_t i = 0; i < run.count; i++) {
      const uint32_t key = (next[i] - least) >> shift;
      items[low[key & kLowMask]++] = {run.entry + i, key >> kLowBits};
    }
    next += run.count;
  }
#pragma clang loop unroll_count(4)
  for (size_t i = 0; i < count; i++) keys[high[items[i].digit]++] = items[i].entry;
  count_ = count;
  return {};
}

}  // namespace splatpack
