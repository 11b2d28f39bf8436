#include "sort/depth_sorter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/simd.hpp"

namespace splatpack {
namespace {

/// Below this depth, keys are linear, so that no bits are wasted on the octaves next to zero.
constexpr float kLinearBelow = 0x1p-6F;
/// Keeps the difference of any two keys within 31 bits.
constexpr float kFarthest = 0x1p60F;

/// An integer that grows with `z`, about as its logarithm does, on both sides of zero. A NaN counts as zero.
Int4 keyOf(Float4 z) {
  const Int4 size = bitsOf(clamp(abs(z), 0.0F, kFarthest) + kLinearBelow) - bitsOf(Float4(kLinearBelow));
  return size ^ shiftSigned(bitsOf(z), 31);
}

struct KeyRange {
  Int4 min_key = INT32_MAX;
  Int4 max_key = INT32_MIN;
};

struct MatrixRow {
  Float4 x, y, z, w;

  explicit MatrixRow(const float* row) : x(row[0]), y(row[1]), z(row[2]), w(row[3]) {}
  Float4 operator()(Float4 px, Float4 py, Float4 pz) const { return (x * px + y * py) + (z * pz + w); }
};

/// Writes whole vectors. The excess is overwritten by the next run, or lands in the spare array after the keys.
template <bool kRadial>
KeyRange writeKeys(const Centres& centres, SortRun run, const ViewTransform& transform, uint32_t* keys,
                   KeyRange range) {
  const float* xs = centres.axis(0) + run.offset;
  const float* ys = centres.axis(1) + run.offset;
  const float* zs = centres.axis(2) + run.offset;
  const MatrixRow right(&transform[0]), up(&transform[4]), back(&transform[8]);
  for (uint32_t i = 0; i < run.count; i += 4) {
    const Float4 x = Float4::load(xs + i), y = Float4::load(ys + i), z = Float4::load(zs + i);
    Float4 depth = back(x, y, z);
    if constexpr (kRadial) {
      const Float4 view_x = right(x, y, z), view_y = up(x, y, z);
      depth = -sqrt(view_x * view_x + view_y * view_y + depth * depth);
    }
    Int4 key = keyOf(depth);
    // Lanes past the run's end must not widen the range.
    if (const uint32_t left = run.count - i; left < 4) [[unlikely]] {
      key = select(Int4(0, 1, 2, 3) < static_cast<int32_t>(left), key, key.lane<0>());
    }
    key.store(keys + i);
    range = {min(range.min_key, key), max(range.max_key, key)};
  }
  return range;
}

constexpr int kMaxBits = 23;
constexpr int kLowBits = 11;
constexpr size_t kHugeScene = 1 << 20;

/// Returns how many low bits of the keys to ignore. js/render/webgpu/programs/sort.ts has the same rule.
///
/// In a large scene, splats at nearly the same depth are best left in the order of their slots. They are then
/// neighbours on screen, and a GPU blends them much faster than splats that an exact order scatters across the picture.
int ignoredBits(int spread_bits, size_t count) {
  constexpr size_t kLargeScene = 1 << 17;
  // A float has 23 bits an octave. At least this many are kept for an octave, and for the whole range.
  const int kept = count >= kHugeScene ? 15 : 16;
  const int for_locality = count >= kLargeScene ? std::min(23, spread_bits) - kept : 0;
  return std::max({0, for_locality, spread_bits - kMaxBits});
}

/// One pass over many buckets is faster than two passes over few only while the tallies and the order stay in cache.
size_t maxBucketsInOnePass(size_t count) {
  constexpr size_t kAlways = 1 << 17;
  return count < kHugeScene ? std::clamp(2 * count, kAlways, kHugeScene) : kAlways;
}

Status reserve(Buffer<uint32_t>& buffer, uint64_t count) {
  // Allocate a little extra, since a streamed scene grows slightly between most sorts.
  return count <= buffer.size() ? Status{} : buffer.allocate(count + count / 32);
}

/// Calls `visit(key, slot)` for each splat, in the order of the runs.
template <typename Visit>
void eachSplat(std::span<const SortRun> runs, const uint32_t* keys, Visit visit) {
  for (const SortRun run : runs) {
#pragma clang loop unroll_count(4)
    for (uint32_t i = 0; i < run.count; i++) visit(keys[i], run.slot + i);
    keys += run.count;
  }
}

}  // namespace

Status DepthSorter::sortInOnePass(std::span<const SortRun> runs, std::span<uint32_t> keys, uint32_t* spare,
                                  size_t buckets, Fit fit) {
  SPLATPACK_TRY(reserve(tallies_, buckets));
  uint32_t* const starts = tallies_.data();
  std::fill_n(starts, buckets, 0);
  eachSplat(runs, keys.data(), [=](uint32_t key, uint32_t) { starts[fit(key)]++; });
  std::exclusive_scan(starts, starts + buckets, starts, 0U);
  eachSplat(runs, keys.data(), [=](uint32_t key, uint32_t slot) { spare[starts[fit(key)]++] = slot; });
  order_ = {spare, keys.size()};
  return {};
}

/// Between the passes, each splat is packed in one word: its slot in the high bits, and the key's high digit in the
/// bits that are left.
Status DepthSorter::sortInTwoPasses(std::span<const SortRun> runs, std::span<uint32_t> keys, uint32_t* spare, Fit fit) {
  uint32_t last_slot = 1;
  for (const SortRun& run : runs) last_slot = std::max(last_slot, run.slot + run.count - 1);
  const int high_bits = std::min(std::countl_zero(last_slot), fit.bits - std::min(kLowBits, fit.bits / 2));
  const int low_bits = fit.bits - high_bits;
  const uint32_t low_mask = (1U << low_bits) - 1;
  const uint32_t high_mask = (1U << high_bits) - 1;
  const size_t buckets = size_t{low_mask} + high_mask + 2;
  SPLATPACK_TRY(reserve(tallies_, buckets));
  uint32_t* const low = tallies_.data();
  uint32_t* const high = low + low_mask + 1;
  std::fill_n(low, buckets, 0);
  eachSplat(runs, keys.data(), [=](uint32_t key, uint32_t) {
    low[fit(key) & low_mask]++;
    high[fit(key) >> low_bits]++;
  });
  std::exclusive_scan(low, high, low, 0U);
  std::exclusive_scan(high, low + buckets, high, 0U);
  eachSplat(runs, keys.data(), [=](uint32_t key, uint32_t slot) {
    spare[low[fit(key) & low_mask]++] = slot << high_bits | fit(key) >> low_bits;
  });
  // The keys are no longer needed, so the order overwrites them.
  uint32_t* const order = keys.data();
  const size_t count = keys.size();
#pragma clang loop unroll_count(4)
  for (size_t i = 0; i < count; i++) {
    const uint32_t item = spare[i];
    order[high[item & high_mask]++] = item >> high_bits;
  }
  order_ = keys;
  return {};
}

Status DepthSorter::sort(std::span<const Centres> sources, std::span<const SortRun> runs,
                         std::span<const ViewTransform> transforms, bool radial) {
  order_ = {};
  uint64_t total = 0;
  for (const SortRun& run : runs) {
    if (run.source >= sources.size() || run.transform >= transforms.size() ||
        uint64_t{run.offset} + run.count > sources[run.source].count()) {
      return Problem{code::kInvalidReference, "", "A run of splats lies outside its source."};
    }
    total += run.count;
  }
  if (total == 0) return {};
  SPLATPACK_TRY(reserve(scratch_, 2 * total));
  const auto count = static_cast<size_t>(total);
  const std::span<uint32_t> keys = scratch_.span().first(count);
  uint32_t* const spare = keys.data() + count;

  KeyRange range;
  uint32_t* next = keys.data();
  for (const SortRun& run : runs) {
    range =
        (radial ? writeKeys<true> : writeKeys<false>)(sources[run.source], run, transforms[run.transform], next, range);
    next += run.count;
  }

  const auto min_key = static_cast<uint32_t>(minLane(range.min_key));
  const uint32_t spread = static_cast<uint32_t>(maxLane(range.max_key)) - min_key;
  const auto spread_bits = static_cast<int>(std::bit_width(spread));
  const int shift = ignoredBits(spread_bits, count);
  const Fit fit{min_key, shift, spread_bits - shift};
  const size_t buckets = size_t{spread >> shift} + 1;
  return buckets <= maxBucketsInOnePass(count) ? sortInOnePass(runs, keys, spare, buckets, fit)
                                               : sortInTwoPasses(runs, keys, spare, fit);
}

}  // namespace splatpack
