#pragma once

#include "splat/planes.hpp"

namespace splatpack {

/// Measures what each GPU layout would lose of a scene, by packing and unpacking it block by block.
class LossMeter {
 public:
  enum Measure { kPosition, kRotation, kScale, kColor, kOpacity, kSh, kMeasureCount };
  static constexpr size_t kLayoutCount = 3;

  /// The maximum and the sum of each splat's largest error. js/inspect/types.ts gives the units.
  struct Deviation {
    double worst = 0;
    double sum = 0;
  };
  using Deviations = std::array<Deviation, kMeasureCount>;

  Status open(int sh_degree);
  /// The caller copies planes of `Layout::kFloats` here.
  PlaneWindow& window() { return window_; }
  /// Measures the window's first `count` splats.
  void add(size_t count);
  const std::array<Deviations, kLayoutCount>& byLayout() const { return by_layout_; }

 private:
  PlaneWindow window_;
  std::array<PlaneWindow, kLayoutCount> packed_;
  /// `kept_` is `original_` at the SH degree that layouts hold.
  Block original_;
  Block kept_;
  Block unpacked_;
  std::array<Deviations, kLayoutCount> by_layout_{};
};

}  // namespace splatpack
