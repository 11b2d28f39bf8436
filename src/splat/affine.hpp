#pragma once

#include <optional>

#include "splat/similarity.hpp"
#include "splat/windowed_reader.hpp"

namespace splatpack {

/// Applies `p' = linear·p + shift` for any matrix, such as a glTF node's. Covariances are transformed exactly, and SH
/// is rotated by the nearest rotation. A similarity takes a SIMD path, and any other matrix needs a decomposition for
/// each splat.
class Affine : public BlockEdit {
 public:
  Affine(const Matrix3& linear, const std::array<double, 3>& shift);

  /// The block's SH degree is at most `kMaxRotatedShDegree`.
  void apply(Block& block) const override;

 private:
  void transformSplat(Block& block, size_t splat) const;

  Matrix3 linear_;
  std::array<double, 3> shift_;
  std::optional<Similarity> similarity_;
  /// This is absent for a similarity, and for a singular matrix, which has no nearest rotation.
  std::optional<ShRotation> on_sh_;
};

}  // namespace splatpack
