#include "accessor/morph_table.hpp"

namespace splatpack::accessor {

template <typename Visit>
void MorphTable::eachDelta(const Deltas& deltas, const Visit& visit) {
  const size_t components = deltas.components;
  const size_t count = deltas.values.size() / components;
  const auto target = static_cast<float>(deltas.target);
  const auto walk = [&](const auto& vertex_of) {
    for (size_t i = 0; i < count; i++) {
      const float* value = &deltas.values[i * components];
      const Texel delta{value[0], components > 1 ? value[1] : 0, components > 2 ? value[2] : 0, target};
      // Compared as numbers, since exporters write many zeros with a minus sign.
      if (delta[0] == 0 && delta[1] == 0 && delta[2] == 0) continue;
      const size_t vertex = vertex_of(i);
      if (vertex < cursors_.size()) visit(cursors_[vertex][deltas.attribute], delta);
    }
  };
  if (!deltas.vertices.data) return walk([&](size_t i) { return deltas.first + i; });
  deltas.vertices.visit([&](auto vertices) { walk([&](size_t i) { return vertices[i]; }); });
}

Status MorphTable::open(uint32_t vertex_count) { return cursors_.allocate(vertex_count); }

void MorphTable::count(const Deltas& deltas) {
  eachDelta(deltas, [this](uint32_t& cursor, const Texel& /*delta*/) {
    cursor++;
    delta_count_++;
  });
}

Status MorphTable::layOut() {
  const uint64_t size = cursors_.size() + delta_count_;
  if (size > kMaxTexels) {
    return Problem{code::kLimitExceeded, "",
                   text({"The morph targets have ", size, " deltas and vertices, and at most ", kMaxTexels, " fit."})};
  }
  SPLATPACK_TRY(texels_.allocate(size));
  auto next = static_cast<uint32_t>(cursors_.size());
  for (size_t vertex = 0; vertex < cursors_.size(); vertex++) {
    Texel& header = texels_[vertex];
    for (uint32_t attribute = 0; attribute < kAttributes; attribute++) {
      header[attribute] = static_cast<float>(next);
      next += std::exchange(cursors_[vertex][attribute], next);
    }
    header[kAttributes] = static_cast<float>(next);
  }
  return {};
}

void MorphTable::place(const Deltas& deltas) {
  eachDelta(deltas, [this](uint32_t& cursor, const Texel& delta) {
    // The caller's input could have changed since it was counted.
    if (cursor < texels_.size()) texels_[cursor++] = delta;
  });
}

}  // namespace splatpack::accessor
