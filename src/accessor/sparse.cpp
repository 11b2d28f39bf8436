#include "accessor/sparse.hpp"

#include <algorithm>

namespace splatpack::accessor {

size_t firstUnsorted(Indices indices) {
  return indices.visit([](auto values) {
    // Nearly every file is sorted, and a loop with no exit is one that the compiler turns into SIMD.
    typename decltype(values)::value_type unsorted = 0;
    for (size_t i = 1; i < values.size(); i++) unsorted |= values[i] <= values[i - 1];
    if (unsorted == 0) return values.size();
    size_t at = 1;
    while (values[at] > values[at - 1]) at++;
    return at;
  });
}

void scatter(Indices indices, const uint8_t* values, size_t element_bytes, uint32_t first, MutableBytes elements) {
  const size_t count = elements.size() / element_bytes;
  uint8_t* const out = elements.data();
  indices.visit([=](auto numbers) {
    withElementBytes(element_bytes, [=](auto bytes) {
      const uint8_t* value = values;
      for (const uint32_t number : numbers) {
        const uint32_t slot = number - first;
        if (slot < count) copyElement(out + slot * bytes, value, bytes);
        value += bytes;
      }
    });
  });
}

void addWeightedSparse(Indices indices, const float* values, size_t components, float weight, uint32_t first,
                       size_t width, std::span<float> sums) {
  const size_t count = sums.size() / width;
  const auto add = [=](auto numbers, auto size) {
    const float* value = values;
    for (const uint32_t number : numbers) {
      const uint32_t slot = number - first;
      if (slot < count) {
#pragma clang loop vectorize(disable)
        for (size_t at = 0; at < size; at++) sums[slot * width + at] += value[at] * weight;
      }
      value += size;
    }
  };
  indices.visit([&](auto numbers) {
    if (components == 3) return add(numbers, std::integral_constant<size_t, 3>{});
    add(numbers, components);
  });
}

size_t sparsify(MutableBytes elements, size_t element_bytes, uint32_t first, uint32_t* indices) {
  const size_t count = elements.size() / element_bytes;
  size_t kept = 0;
  withElementBytes(element_bytes, [&](auto bytes) {
    for (size_t i = 0; i < count; i++) {
      const uint8_t* element = &elements[i * bytes];
      if (std::all_of(element, element + bytes, [](uint8_t byte) { return byte == 0; })) continue;
      if (kept != i) copyElement(&elements[kept * bytes], element, bytes);
      indices[kept++] = first + static_cast<uint32_t>(i);
    }
  });
  return kept;
}

}  // namespace splatpack::accessor
