#pragma once

#include "core/simd_math.hpp"
#include "splat/block.hpp"

namespace splatpack {

/// The base colours and the SH values that a file type can hold.
struct ColorRange {
  float min_color = -kInfinity;
  float max_color = kInfinity;
  float max_sh = kInfinity;

  bool operator==(const ColorRange&) const = default;
};

/// Measures how much clamping to a range changes the colours that splats show.
class ClampError {
 public:
  explicit ClampError(const ColorRange& range) : range_(range) {}

  /// The block must have been sanitized.
  void add(const Block& block);

  /// A splat's error is the root mean square over its channels and over all directions, and counts as 1 at most. This
  /// is the mean of those errors, weighted by opacity.
  double mean() const { return opacity_sum_ > 0 ? error_sum_ / opacity_sum_ : 0; }

 private:
  ColorRange range_;
  double error_sum_ = 0;
  double opacity_sum_ = 0;
};

}  // namespace splatpack
