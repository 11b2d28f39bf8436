#pragma once

#include <array>
#include <span>

#include "accessor/component.hpp"
#include "core/buffer.hpp"

namespace splatpack::accessor {

/// Some of what one morph target adds to one attribute.
struct Deltas {
  uint32_t target = 0;
  /// Below `MorphTable::kAttributes`.
  uint32_t attribute = 0;
  /// `components` floats for each vertex, of which the first three count.
  std::span<const float> values;
  uint32_t components = 3;
  /// The vertex of each. Without data, they are consecutive from `first`.
  Indices vertices;
  uint32_t first = 0;
};

/// Morph targets turned round, as docs/gltf.md lays them out: a header for each vertex, and then each vertex's deltas.
/// All the deltas are given twice, in one order: to `count`, and after `layOut` to `place`. Zeros are left out.
class MorphTable {
 public:
  using Texel = std::array<float, 4>;
  static constexpr uint32_t kAttributes = 3;
  /// A header holds places as floats, which are exact up to here.
  static constexpr uint32_t kMaxTexels = 1 << 24;

  Status open(uint32_t vertex_count);
  void count(const Deltas& deltas);
  uint64_t deltaCount() const { return delta_count_; }
  Status layOut();
  void place(const Deltas& deltas);
  std::span<const Texel> texels() const { return texels_.span(); }

 private:
  template <typename Visit>
  void eachDelta(const Deltas& deltas, const Visit& visit);

  /// For each attribute of each vertex: how many deltas it has, and after `layOut` the texel of its next.
  Buffer<std::array<uint32_t, kAttributes>> cursors_;
  Buffer<Texel> texels_;
  uint64_t delta_count_ = 0;
};

}  // namespace splatpack::accessor
