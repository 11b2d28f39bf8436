#include "accessor/dense.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/simd.hpp"

namespace splatpack::accessor {
namespace {

template <typename T>
void dequantizeAs(const void* from, bool normalized, std::span<float> out) {
  const auto* values = static_cast<const T*>(from);
  // A division, not a multiplication by the reciprocal, gives the float nearest to the specification's value.
  const float divisor = normalized ? static_cast<float>(std::numeric_limits<T>::max()) : 1.0F;
  const float min_value = normalized ? -1.0F : std::numeric_limits<float>::lowest();
#pragma clang loop interleave(disable) unroll(disable)
  for (size_t i = 0; i < out.size(); i++) out[i] = std::max(static_cast<float>(values[i]) / divisor, min_value);
}

}  // namespace

void restride(const uint8_t* from, Spacing from_spacing, uint8_t* to, Spacing to_spacing, size_t count, size_t columns,
              size_t column_bytes) {
  for (size_t column = 0; column < columns; column++) {
    const uint8_t* source = from + column * from_spacing.column;
    uint8_t* target = to + column * to_spacing.column;
    withElementBytes(column_bytes, [&](auto bytes) {
#pragma clang loop unroll(disable)
      for (size_t i = 0; i < count; i++) {
        copyElement(target + i * to_spacing.element, source + i * from_spacing.element, bytes);
      }
    });
  }
}

void dequantize(const void* from, ComponentType type, bool normalized, std::span<float> out) {
  switch (type) {
    case kInt8:
      return dequantizeAs<int8_t>(from, normalized, out);
    case kUint8:
      return dequantizeAs<uint8_t>(from, normalized, out);
    case kInt16:
      return dequantizeAs<int16_t>(from, normalized, out);
    case kUint16:
      return dequantizeAs<uint16_t>(from, normalized, out);
    default:
      return dequantizeAs<uint32_t>(from, normalized, out);
  }
}

uint32_t largestIndex(Indices indices) {
  return indices.visit([](auto values) -> uint32_t {
    typename decltype(values)::value_type largest = 0;
#pragma clang loop interleave(disable) unroll(disable)
    for (const auto value : values) largest = std::max(largest, value);
    return largest;
  });
}

size_t extendRange(std::span<const float> values, std::span<float> low, std::span<float> high) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  // Four elements fill a whole number of vectors, so each lane of each vector always sees the same component.
  const size_t components = low.size();
  const size_t block = 4 * components;
  const size_t whole = values.size() / block * block;
  size_t finite_count = 0;
  for (size_t first = 0; first < block; first += 4) {
    Float4 min_value = kInfinity;
    Float4 max_value = -kInfinity;
    for (size_t at = first; at < whole; at += block) {
      const Float4 value = Float4::load(&values[at]);
      const Int4 finite = abs(value) < kInfinity;
      min_value = min(min_value, select(finite, value, min_value));
      max_value = max(max_value, select(finite, value, max_value));
      finite_count += std::popcount(laneBits(finite));
    }
    float lanes[8];
    min_value.store(lanes);
    max_value.store(lanes + 4);
#pragma clang loop unroll(disable)
    for (size_t lane = 0; lane < 4; lane++) {
      const size_t component = (first + lane) % components;
      low[component] = std::min(low[component], lanes[lane]);
      high[component] = std::max(high[component], lanes[4 + lane]);
    }
  }
  for (size_t at = whole; at < values.size(); at++) {
    if (!std::isfinite(values[at])) continue;
    finite_count++;
    low[at % components] = std::min(low[at % components], values[at]);
    high[at % components] = std::max(high[at % components], values[at]);
  }
  return values.size() - finite_count;
}

void addWeighted(std::span<const float> values, float weight, std::span<float> sums) {
  size_t at = 0;
  for (; at + 4 <= sums.size(); at += 4)
    (Float4::load(&sums[at]) + Float4::load(&values[at]) * weight).store(&sums[at]);
#pragma clang loop vectorize(disable) unroll(disable)
  for (; at < sums.size(); at++) sums[at] += values[at] * weight;
}

}  // namespace splatpack::accessor
