#pragma once

#include <span>

#include "accessor/component.hpp"

// Kernels for sparse accessors. Each works on a run of tightly packed elements, of which the first is number `first`;
// an index outside that run is skipped.
namespace splatpack::accessor {

/// The position of the first index that is not above the one before it, or `indices.count` if they all increase.
size_t firstUnsorted(Indices indices);

/// Replaces the elements that `indices` name by `values`.
void scatter(Indices indices, const uint8_t* values, size_t element_bytes, uint32_t first, MutableBytes elements);

/// Adds weight × `values`, which have `components` each, to the elements of `sums` that `indices` name. Those have
/// `width` floats each, which may be more: a tangent has a sign that no morph target changes.
void addWeightedSparse(Indices indices, const float* values, size_t components, float weight, uint32_t first,
                       size_t width, std::span<float> sums);

/// Moves the elements that are not all zero to the front, writes their indices to `indices`, and returns their count.
size_t sparsify(MutableBytes elements, size_t element_bytes, uint32_t first, uint32_t* indices);

}  // namespace splatpack::accessor
