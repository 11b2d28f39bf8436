#include "write/spatial_order.hpp"

#include <algorithm>

#include "core/checked.hpp"
#include "core/simd_math.hpp"

namespace splatpack {
namespace {

/// Of many points, a sample tells as much.
size_t longestAxis(std::span<const Point> points) {
  constexpr size_t kSamples = 256;
  const size_t stride = points.size() / kSamples | 1;
  // The fourth lane holds ids, and is ignored.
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

/// Always swaps, and moves on by the comparison's result: a branch here would be mispredicted half of the time.
template <typename IsLow>
[[gnu::noinline]] size_t partition(std::span<Point> points, const IsLow& is_low) {
  Point* end_of_low = points.data();
  for (Point& point : points) {
    const bool low = is_low(point);
    const Int4 moved = Int4::load(&point);
    Int4::load(end_of_low).store(&point);
    moved.store(end_of_low);
    end_of_low += low;
  }
  return end_of_low - points.data();
}

/// A coordinate near the one of rank `count`, from a scattered sample.
float choosePivot(std::span<const Point> points, size_t axis, size_t count) {
  constexpr size_t kMostSamples = 31;
  const size_t samples = std::min(kMostSamples, points.size() / 32 | 1);
  float values[kMostSamples];
  for (size_t i = 0; i < samples; ++i) {
    const auto scattered = static_cast<uint32_t>((i + points.size()) * 0x9E3779B9U);
    const float value = points[uint64_t{scattered} * points.size() >> 32].at[axis];
    size_t place = i;
    for (; place > 0 && values[place - 1] > value; --place) values[place] = values[place - 1];
    values[place] = value;
  }
  // Erring toward the middle leaves that rank in the smaller part, which is all that the next round looks at.
  const auto rank = static_cast<size_t>(uint64_t{count} * samples / points.size());
  const size_t middle = samples / 2;
  const size_t lean = (samples + 8) / 12;
  return values[rank < middle ? std::min(rank + lean, middle) : std::max(rank - lean, middle)];
}

}  // namespace

void splitLongestSide(std::span<Point> points, size_t count) {
  const size_t axis = longestAxis(points);
  while (count > 0 && count < points.size()) {
    const float pivot = choosePivot(points, axis, count);
    size_t low = partition(points, [=](const Point& point) { return point.at[axis] < pivot; });
    if (low == 0) {
      // The pivot is the least. Setting aside all that equal it makes progress however many there are.
      low = partition(points, [=](const Point& point) { return point.at[axis] <= pivot; });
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

void orderSpatially(std::span<Point> points, size_t run) {
  while (points.size() > run) {
    const size_t half = roundUp(points.size() / 2, run);
    splitLongestSide(points, half);
    orderSpatially(points.first(half), run);
    points = points.subspan(half);
  }
}

}  // namespace splatpack
