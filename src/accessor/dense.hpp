#pragma once

#include <span>

#include "accessor/component.hpp"

// Kernels for dense accessor data. Spans of components are aligned to the component's size.
namespace splatpack::accessor {

/// The distance in bytes between elements, and between the columns of one.
struct Spacing {
  size_t element = 0;
  size_t column = 0;
};

/// Copies `count` elements of `columns` runs of `column_bytes`, touching nothing between the runs.
void restride(const uint8_t* from, Spacing from_spacing, uint8_t* to, Spacing to_spacing, size_t count, size_t columns,
              size_t column_bytes);

/// Converts `out.size()` integers. Normalised ones are divided by their type's largest value, and clamped at -1.
void dequantize(const void* from, ComponentType type, bool normalized, std::span<float> out);

uint32_t largestIndex(Indices indices);

/// Widens `low` and `high`, which have one entry for each component, to include the finite `values`. Returns how many
/// values are not finite.
size_t extendRange(std::span<const float> values, std::span<float> low, std::span<float> high);

/// sums += weight × values
void addWeighted(std::span<const float> values, float weight, std::span<float> sums);

}  // namespace splatpack::accessor
