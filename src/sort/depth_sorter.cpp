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
  const auto key_at = [&](uint32_t i) {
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
  for (; i + 4 <= run.count; i += 4) put(i, key_at(i));
  if (i < run.count) {
    const Int4 key = key_at(i);
    put(i, select(Int4(0, 1, 2, 3) < static_cast<int32_t>(run.count - i), key, key.lane<0>()));
  }
  return range;
}

constexpr int kMostBits = 23;
constexpr int kLowBits = 11;
constexpr size_t kHugeScene = 1 << 20;

/// How many low bits of the keys to ignore. js/render/webgpu/gpu-sort.ts has the same rule.
///
/// In a large scene, splats at all but the same depth are best left in the order of their slots. Those are neighbours
/// on screen, and a GPU blends them much faster than it does splats that an exact order scatters across the picture.
int ignoredBits(int spread_bits, size_t count) {
  constexpr size_t kLargeScene = 1 << 17;
  // A float has 23 bits an octave. At least this many are kept for an octave, and for the whole range.
  const int kept = count >= kHugeScene ? 15 : 16;
  const int for_locality = count >= kLargeScene ? std::min(23, spread_bits) - kept : 0;
  return std::max({0, for_locality, spread_bits - kMostBits});
}

/// A scatter over many buckets beats two over few only while the tallies and the order stay in cache.
size_t mostBucketsInOnePass(size_t count) {
  constexpr size_t kAlways = 1 << 17;
  return count < kHugeScene ? std::clamp(2 * count, kAlways, kHugeScene) : kAlways;
}

/// Leaves some room, because a scene that is arriving grows with every sort.
template <typename T>
Status reserve(Buffer<T>& buffer, uint64_t count) {
  return count <= buffer.size() ? Status{} : buffer.allocate(count + count / 8);
}

/// Calls `visit(key, entry)` for each splat, in the order of the runs.
template <typename Visit>
void eachSplat(std::span<const SortRun> runs, const uint32_t* keys, Visit visit) {
  for (const SortRun run : runs) {
#pragma clang loop unroll_count(4)
    for (uint32_t i = 0; i < run.count; i++) visit(keys[i], run.entry + i);
    keys += run.count;
  }
}

}  // namespace

Status DepthSorter::sortInOnePass(std::span<const SortRun> runs, size_t buckets, Fit fit) {
  SPLATPACK_TRY(reserve(tallies_, buckets));
  uint32_t* const starts = tallies_.data();
  uint32_t* const order = order_.data();
  std::fill_n(starts, buckets, 0);
  eachSplat(runs, keys_.data(), [=](uint32_t key, uint32_t) { starts[fit(key)]++; });
  std::exclusive_scan(starts, starts + buckets, starts, 0U);
  eachSplat(runs, keys_.data(), [=](uint32_t key, uint32_t entry) { order[starts[fit(key)]++] = entry; });
  return {};
}

Status DepthSorter::sortInTwoPasses(std::span<const SortRun> runs, size_t count, Fit fit) {
  const int low_bits = std::min(kLowBits, fit.bits / 2);
  const uint32_t low_mask = (1U << low_bits) - 1;
  const size_t buckets = low_mask + 1 + (size_t{1} << (fit.bits - low_bits));
  SPLATPACK_TRY(reserve(tallies_, buckets));
  SPLATPACK_TRY(reserve(items_, count));
  uint32_t* const low = tallies_.data();
  uint32_t* const high = low + low_mask + 1;
  uint32_t* const order = order_.data();
  Item* const items = items_.data();
  std::fill_n(low, buckets, 0);
  eachSplat(runs, keys_.data(), [=](uint32_t key, uint32_t) {
    low[fit(key) & low_mask]++;
    high[fit(key) >> low_bits]++;
  });
  std::exclusive_scan(low, high, low, 0U);
  std::exclusive_scan(high, low + buckets, high, 0U);
  eachSplat(runs, keys_.data(),
            [=](uint32_t key, uint32_t entry) { items[low[fit(key) & low_mask]++] = {entry, fit(key) >> low_bits}; });
#pragma clang loop unroll_count(4)
  for (size_t i = 0; i < count; i++) {
    const Item item = items[i];
    order[high[item.digit]++] = item.entry;
  }
  return {};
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
  SPLATPACK_TRY(reserve(keys_, total));
  SPLATPACK_TRY(reserve(order_, total));
  const auto count = static_cast<size_t>(total);

  KeyRange range;
  uint32_t* next = keys_.data();
  for (const SortRun& run : runs) {
    range =
        (radial ? writeKeys<true> : writeKeys<false>)(sources[run.source], run, transforms[run.transform], next, range);
    next += run.count;
  }

  const auto least = static_cast<uint32_t>(leastLane(range.least));
  const uint32_t spread = static_cast<uint32_t>(greatestLane(range.greatest)) - least;
  const auto spread_bits = static_cast<int>(std::bit_width(spread));
  const int shift = ignoredBits(spread_bits, count);
  const Fit fit{least, shift, spread_bits - shift};
  const size_t buckets = size_t{spread >> shift} + 1;
  SPLATPACK_TRY(buckets <= mostBucketsInOnePass(count) ? sortInOnePass(runs, buckets, fit)
                                                       : sortInTwoPasses(runs, count, fit));
  count_ = count;
  return {};
}

}  // namespace splatpack
