#pragma once

#include <array>
#include <span>

#include "accessor/component.hpp"
#include "core/buffer.hpp"

namespace splatpack::accessor {

/// A batch of the deltas that one morph target adds to one attribute.
struct Deltas {
  uint32_t target = 0;
  /// The attribute's index, which is below `MorphTable::kAttributes`.
  uint32_t attribute = 0;
  /// `components` floats for each vertex. Only the first three are used.
  std::span<const float> values;
  uint32_t components = 3;
  /// The vertex that each delta belongs to. If this has no data, the vertices are consecutive from `first`.
  Indices vertices;
  uint32_t first = 0;
};

/// Stores morph targets by vertex, in the layout that docs/gltf.md describes: a header for each vertex, and then each
/// vertex's deltas. Pass all deltas to `count`, call `layOut`, and then pass them to `place` in the same order. Deltas
/// of zero are left out.
class MorphTable {
 public:
  using Texel = std::array<float, 4>;
  static constexpr uint32_t kAttributes = 3;
  /// A header stores texel indices as floats, which are exact up to this value.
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

  /// One entry for each attribute of each vertex. Before `layOut` it counts the deltas. Afterwards it is the texel for
  /// the next delta.
  Buffer<std::array<uint32_t, kAttributes>> cursors_;
  Buffer<Texel> texels_;
  uint64_t delta_count_ = 0;
};

}  // namespace splatpack::accessor
