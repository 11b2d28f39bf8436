#pragma once

#include <cstdint>
#include <span>

#include "core/buffer.hpp"

namespace splatpack {

/// The centres of one source in its own space, with one array for each axis. All placements of the source share them.
class Centres {
 public:
  Status allocate(uint32_t count);

  /// Sets the centres from index `first` on, from rows of a `transformA` plane. Centres of the tight layout stay
  /// relative to its origin.
  Status set(uint32_t first, std::span<const uint32_t> transform_a, bool tight);

  uint32_t count() const { return static_cast<uint32_t>(values_.size() / 3); }
  /// A vector may be loaded from any element.
  const float* axis(size_t index) const { return values_.data() + index * count(); }

 private:
  Buffer<float> values_;
};

}  // namespace splatpack
