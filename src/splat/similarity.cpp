#include "splat/similarity.hpp"

#include <cmath>

#include "core/simd_math.hpp"
#include "splat/sanitize.hpp"

namespace splatpack {
namespace {

using Matrix4 = std::array<std::array<float, 4>, 4>;

double determinant(const Matrix3& m) {
  return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) - m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
         m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

/// x, y, z, w of a proper rotation. Each row of the table is the quaternion times four times one of its components.
std::array<float, 4> quaternionOf(const Matrix3& m) {
  const double xy = m[0][1] + m[1][0], xz = m[0][2] + m[2][0], yz = m[1][2] + m[2][1];
  const double wx = m[2][1] - m[1][2], wy = m[0][2] - m[2][0], wz = m[1][0] - m[0][1];
  const double products[4][4] = {{1 + m[0][0] - m[1][1] - m[2][2], xy, xz, wx},
                                 {xy, 1 - m[0][0] + m[1][1] - m[2][2], yz, wy},
                                 {xz, yz, 1 - m[0][0] - m[1][1] + m[2][2], wz},
                                 {wx, wy, wz, 1 + m[0][0] + m[1][1] + m[2][2]}};
  size_t best = 0;
  for (size_t i = 1; i < 4; ++i) best = products[i][i] > products[best][best] ? i : best;
  std::array<float, 4> q;
  for (size_t i = 0; i < 4; ++i) q[i] = static_cast<float>(products[best][i] / (2 * std::sqrt(products[best][best])));
  return q;
}

Matrix4 rotationProduct(Matrix3 rotation) {
  // A Gaussian is unchanged by inversion through its centre, so a mirror acts as the rotation that is its negative.
  if (determinant(rotation) < 0) {
    for (auto& row : rotation) row = {-row[0], -row[1], -row[2]};
  }
  if (std::fabs(rotation[0][0] * rotation[1][1] * rotation[2][2]) == 1) {
    // Flipped axes only negate components, which is exact and what other tools do.
    Matrix4 signs{};
    for (size_t i = 0; i < 4; ++i) signs[i][i] = i < 3 ? static_cast<float>(rotation[i][i]) : 1;
    return signs;
  }
  const auto [x, y, z, w] = quaternionOf(rotation);
  return {{{w, -z, y, x}, {z, w, -x, y}, {-y, x, w, z}, {-x, -y, -z, w}}};
}

template <size_t kSize>
Float4 dot(const std::array<float, kSize>& row, const Lanes<kSize>& vector) {
  Float4 sum = vector[0] * row[0];
  for (size_t i = 1; i < kSize; ++i) sum = sum + vector[i] * row[i];
  return sum;
}

}  // namespace

[[gnu::cold, clang::minsize]] Similarity::Similarity(const Matrix3& rotation, double scale, const Vec3& shift)
    : shift_(shift), scale_(static_cast<float>(scale)), on_rotation_(rotationProduct(rotation)), on_sh_(rotation) {
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column)
      linear_[row][column] = static_cast<float>(scale * rotation[row][column]);
  }
}

void Similarity::apply(Block& block) const {
  const Float4 log_scale = log(Float4(scale_));
  for (size_t i = 0; i < block.count; i += 4) {
    const Lanes<3> position = block.position.load(i);
    const Lanes<4> rotation = block.rotation.load(i);
    for (size_t axis = 0; axis < 3; ++axis) {
      block.position[axis].store(i, dot(linear_[axis], position) + shift_[axis]);
      block.log_scale[axis].store(i, block.log_scale[axis].load(i) + log_scale);
    }
    for (size_t axis = 0; axis < 4; ++axis) block.rotation[axis].store(i, dot(on_rotation_[axis], rotation));
  }
  on_sh_.apply(block);
  measureSh(block);
}

}  // namespace splatpack
