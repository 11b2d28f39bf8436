#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.hpp"

namespace splatpack {

/// The centres of one source in its own space, an axis at a time. Every placement of the source shares them.
class Centres {
 public:
  Status allocate(uint32_t count);

  /// Takes the centres from `first` on out of a run of a `transformA` plane. Tight's stay relative to its origin.
  Status set(uint32_t first, std::span<const uint32_t> transform_a, bool tight);

  uint32_t count() const { return static_cast<uint32_t>(values_.size() / 3); }
  /// A vector may be loaded from any element.
  const float* axis(size_t index) const { return values_.data() + index * count(); }

 private:
  Buffer<float> values_;
};

}  // namespace splatpack
