#pragma once

#include <algorithm>
#include <span>

#include "core/simd_math.hpp"
#include "spatial/points.hpp"

// Partitioning, for `Point` and `SizedPoint`. The standard library's would leave points in an order that differs from
// one library to another, and native and WASM builds would then give different splats.
namespace splatpack {

/// Returns the axis along which the points are spread furthest. For many points, it looks at only a sample.
template <typename P>
size_t longestAxis(std::span<P> points) {
  constexpr size_t kSamples = 256;
  const size_t stride = points.size() / kSamples | 1;
  // The fourth lane holds no coordinate, and is ignored.
  Float4 low = kInfinity;
  Float4 high = -kInfinity;
  for (size_t i = 0; i < points.size(); i += stride) {
    low = min(low, Float4::load(&points[i]));
    high = max(high, Float4::load(&points[i]));
  }
  const float x = high.lane<0>() - low.lane<0>();
  const float y = high.lane<1>() - low.lane<1>();
  const float z = high.lane<2>() - low.lane<2>();
  return x >= y && x >= z ? 0 : y >= z ? 1 : 2;
}

/// Moves the points that pass a test to the front, and says how many they are.
template <typename P, typename Passes>
[[gnu::noinline]] size_t moveToFront(std::span<P> points, const Passes& passes) {
  // Always swap, and advance by the test's result. A branch here would be mispredicted half of the time.
  P* end_of_front = points.data();
  for (P& point : points) {
    const bool is_front = passes(point);
    const Int4 moved = Int4::load(&point);
    Int4::load(end_of_front).store(&point);
    moved.store(end_of_front);
    if constexpr (sizeof(P) > sizeof(Int4)) std::swap(point.id, end_of_front->id);
    end_of_front += is_front;
  }
  return end_of_front - points.data();
}

/// A key near the one of rank `count`, from a scattered sample.
template <typename P, typename Key>
float choosePivot(std::span<P> points, size_t count, const Key& key) {
  constexpr size_t kMaxSamples = 31;
  const size_t samples = std::min(kMaxSamples, points.size() / 32 | 1);
  float values[kMaxSamples];
  for (size_t i = 0; i < samples; ++i) {
    const auto scattered = static_cast<uint32_t>((i + points.size()) * 0x9E3779B9U);
    const float value = key(points[uint64_t{scattered} * points.size() >> 32]);
    size_t place = i;
    for (; place > 0 && values[place - 1] > value; --place) values[place] = values[place - 1];
    values[place] = value;
  }
  // Bias the pivot toward the middle. The wanted rank then falls in the smaller part, which is all that the next round
  // examines.
  const auto rank = static_cast<size_t>(uint64_t{count} * samples / points.size());
  const size_t middle = samples / 2;
  const size_t bias = (samples + 8) / 12;
  return values[rank < middle ? std::min(rank + bias, middle) : std::max(rank - bias, middle)];
}

/// Moves the `count` points with the smallest keys to the front. Keys are floats, and must not be NaN.
template <typename P, typename Key>
void splitByKey(std::span<P> points, size_t count, const Key& key) {
  while (count > 0 && count < points.size()) {
    const float pivot = choosePivot(points, count, key);
    size_t low = moveToFront(points, [=](const P& point) { return key(point) < pivot; });
    if (low == 0) {
      // The pivot is the smallest key. Moving all points with that key to the front guarantees progress.
      low = moveToFront(points, [=](const P& point) { return key(point) <= pivot; });
      if (low >= count) return;
    }
    if (count < low) {
      points = points.first(low);
    } else {
      points = points.subspan(low);
      count -= low;
    }
  }
}

/// Works like `splitByKey`, and also puts the smallest of the remaining points at index `count`, which must exist.
template <typename P, typename Key>
void splitAtKey(std::span<P> points, size_t count, const Key& key) {
  splitByKey(points, count, key);
  std::swap(points[count], *std::ranges::min_element(points.subspan(count), {}, key));
}

/// Returns a key function that gives one coordinate.
inline auto alongAxis(size_t axis) {
  return [axis](const auto& point) { return point.at[axis]; };
}

/// Moves the `count` points that lie lowest along the longest side of their box to the front.
template <typename P>
void splitLongestSide(std::span<P> points, size_t count) {
  splitByKey(points, count, alongAxis(longestAxis(points)));
}

}  // namespace splatpack
