#include "splat/affine.hpp"

#include <algorithm>
#include <cmath>

#include "core/simd_math.hpp"
#include "splat/sanitize.hpp"

namespace splatpack {
namespace {

using MatrixRow = std::array<double, 3>;
/// x, y, z, w.
using Quaternion = std::array<double, 4>;

/// Exporters round matrices to f32 or to six digits, so scales this close are meant to be equal.
constexpr double kEvenScaleTolerance = 1e-5;
constexpr int kMaxSweeps = 12;

double dot(const MatrixRow& a, const MatrixRow& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Matrix3 multiply(const Matrix3& a, const Matrix3& b) {
  Matrix3 product;
  for (size_t i = 0; i < 3; ++i) {
    for (size_t j = 0; j < 3; ++j) product[i][j] = dot(a[i], {b[0][j], b[1][j], b[2][j]});
  }
  return product;
}

/// `q` may have any length but zero.
Matrix3 matrixOf(const Quaternion& q) {
  const auto [x, y, z, w] = q;
  const double s = 2 / (x * x + y * y + z * z + w * w);
  return {{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
           {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
           {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}}};
}

/// Jacobi's method: rotates pairs of rows until all are orthogonal. Returns the rotation that restores the original
/// `m`. The rows' lengths are then the singular values.
Quaternion orthogonalizeRows(Matrix3& m) {
  Quaternion q{0, 0, 0, 1};
  bool has_rotated = true;
  for (int sweep = 0; has_rotated && sweep < kMaxSweeps; ++sweep) {
    has_rotated = false;
    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t i = (axis + 1) % 3, j = (axis + 2) % 3;
      const double ii = dot(m[i], m[i]), jj = dot(m[j], m[j]), ij = dot(m[i], m[j]);
      if (!(ij * ij > 1e-20 * ii * jj)) continue;
      has_rotated = true;
      const double cot = (ii - jj) / (2 * ij);
      const double tan = std::copysign(1.0, cot) / (std::fabs(cot) + std::sqrt(1 + cot * cot));
      const double cos = 1 / std::sqrt(1 + tan * tan), sin = tan * cos;
      for (size_t k = 0; k < 3; ++k) {
        const double a = m[i][k], b = m[j][k];
        m[i][k] = cos * a + sin * b;
        m[j][k] = cos * b - sin * a;
      }
      // Multiply q by the rotation about `axis`, given by the tangent of its half angle. The length of q does not
      // matter.
      const double half = sin / (1 + cos);
      const Quaternion old = q;
      q[i] += half * old[j];
      q[j] -= half * old[i];
      q[axis] += half * old[3];
      q[3] -= half * old[axis];
    }
  }
  return q;
}

}  // namespace

Affine::Affine(const Matrix3& linear, const std::array<double, 3>& shift) : linear_(linear), shift_(shift) {
  Matrix3 rows = linear;
  const Quaternion left = orthogonalizeRows(rows);
  MatrixRow scales;
  for (size_t i = 0; i < 3; ++i) scales[i] = std::sqrt(dot(rows[i], rows[i]));
  const auto [min_scale, max_scale] = std::minmax({scales[0], scales[1], scales[2]});
  if (!(min_scale > 1e-12 * max_scale)) return;
  for (size_t i = 0; i < 3; ++i) rows[i] = {rows[i][0] / scales[i], rows[i][1] / scales[i], rows[i][2] / scales[i]};
  const Matrix3 rotation = multiply(matrixOf(left), rows);
  if (max_scale - min_scale > kEvenScaleTolerance * max_scale) {
    on_sh_.emplace(rotation);
    return;
  }
  const Vec3 rounded{static_cast<float>(shift[0]), static_cast<float>(shift[1]), static_cast<float>(shift[2])};
  similarity_.emplace(rotation, (scales[0] + scales[1] + scales[2]) / 3, rounded);
}

/// Transforms one splat. On entry and on return, `log_scale` holds linear scales.
void Affine::transformSplat(Block& block, size_t splat) const {
  const MatrixRow position{block.position[0][splat], block.position[1][splat], block.position[2][splat]};
  Quaternion q;
  for (size_t i = 0; i < 4; ++i) q[i] = block.rotation[i][splat];
  // The covariance is this times its transpose.
  Matrix3 axes = multiply(linear_, matrixOf(q));
  for (MatrixRow& row : axes) {
    for (size_t i = 0; i < 3; ++i) row[i] *= block.log_scale[i][splat];
  }
  q = orthogonalizeRows(axes);
  for (size_t i = 0; i < 4; ++i) block.rotation[i][splat] = static_cast<float>(q[i]);
  for (size_t i = 0; i < 3; ++i) {
    block.position[i][splat] = static_cast<float>(dot(linear_[i], position) + shift_[i]);
    block.log_scale[i][splat] = static_cast<float>(std::sqrt(dot(axes[i], axes[i])));
  }
}

void Affine::apply(Block& block) const {
  const size_t count = block.count;
  replaceZeroRotations(block);
  if (similarity_) return similarity_->apply(block);
  for (Column& column : block.log_scale) {
    // The exponential saturates, but an infinite scale must reach the sink, which hides its splat.
    for (size_t i = 0; i < count; i += 4) column.store(i, max(exp(column.load(i)), column.load(i)));
  }
  for (size_t splat = 0; splat < count; ++splat) transformSplat(block, splat);
  for (Column& column : block.log_scale) {
    for (size_t i = 0; i < count; i += 4) column.store(i, log(column.load(i)));
  }
  if (on_sh_) on_sh_->apply(block);
}

}  // namespace splatpack
