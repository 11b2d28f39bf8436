#pragma once

#include <array>

#include "splat/block.hpp"

namespace splatpack {

/// Row-major.
using Matrix3 = std::array<std::array<double, 3>, 3>;

inline constexpr int kMaxRotatedShDegree = 4;

/// Rotates or mirrors SH along with its scene. Coefficients mix only within their own degree, in the same way for all
/// channels.
class ShRotation {
 public:
  ShRotation() = default;
  /// `rotation` is orthogonal.
  explicit ShRotation(const Matrix3& rotation);

  /// Needs a degree of at most `kMaxRotatedShDegree`.
  void apply(Block& block) const;

 private:
  static constexpr size_t kCoefficients = shCoefficients(kMaxRotatedShDegree);
  static constexpr size_t kWidestBand = roundUp<size_t>(2 * kMaxRotatedShDegree + 1, 4);

  /// What one unit of each coefficient adds to the coefficients of its degree.
  std::array<std::array<float, kWidestBand>, kCoefficients> shares_{};
};

}  // namespace splatpack
