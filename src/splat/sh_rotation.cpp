#include "splat/sh_rotation.hpp"

#include <cmath>
#include <cstring>

#include "core/bytes.hpp"

namespace splatpack {
namespace {

constexpr size_t kBasisSize = shCoefficients(kMaxRotatedShDegree);
constexpr size_t kMaxBand = 2 * kMaxRotatedShDegree + 1;
using Direction = std::array<double, 3>;

/// The real basis of 3DGS at a unit vector, with the Condon-Shortley sign.
[[gnu::noinline]] std::array<double, kBasisSize> shBasis(const Direction& d) {
  const auto [x, y, z] = d;
  const double xx = x * x, yy = y * y, zz = z * z;
  return {-0.4886025119029199 * y,
          0.4886025119029199 * z,
          -0.4886025119029199 * x,
          1.0925484305920792 * x * y,
          -1.0925484305920792 * y * z,
          0.31539156525252005 * (2 * zz - xx - yy),
          -1.0925484305920792 * x * z,
          0.5462742152960396 * (xx - yy),
          -0.5900435899266435 * y * (3 * xx - yy),
          2.890611442640554 * x * y * z,
          -0.4570457994644658 * y * (4 * zz - xx - yy),
          0.3731763325901154 * z * (2 * zz - 3 * xx - 3 * yy),
          -0.4570457994644658 * x * (4 * zz - xx - yy),
          1.445305721320277 * z * (xx - yy),
          -0.5900435899266435 * x * (xx - 3 * yy),
          2.5033429417967046 * x * y * (xx - yy),
          -1.7701307697799304 * y * z * (3 * xx - yy),
          0.9461746957575601 * x * y * (7 * zz - 1),
          -0.6690465435572892 * y * z * (7 * zz - 3),
          0.10578554691520431 * (35 * zz * zz - 30 * zz + 3),
          -0.6690465435572892 * x * z * (7 * zz - 3),
          0.47308734787878004 * (xx - yy) * (7 * zz - 1),
          -1.7701307697799304 * x * z * (xx - 3 * yy),
          0.6258357354491761 * (xx * xx - 6 * xx * yy + yy * yy)};
}

/// Returns unit vectors with no symmetry among them, so that any 2l + 1 consecutive ones determine the coefficients of
/// degree l.
Direction genericDirection(size_t index) {
  const auto n = static_cast<double>(index + 1);
  const auto scatter = [n](double irrational) { return n * irrational - std::floor(n * irrational) - 0.5; };
  const Direction d{scatter(0.8191725133961644), scatter(0.6710436067037892), scatter(0.5497004779019703)};
  const double length = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
  return {d[0] / length, d[1] / length, d[2] / length};
}

/// [A | B], which elimination turns into [I | A⁻¹B].
using System = std::array<std::array<double, 2 * kMaxBand>, kMaxBand>;

[[gnu::noinline, gnu::cold]] void eliminate(System& rows, size_t size) {
  for (size_t column = 0; column < size; ++column) {
    for (size_t row = column + 1; row < size; ++row) {
      if (std::fabs(rows[row][column]) > std::fabs(rows[column][column])) std::swap(rows[row], rows[column]);
    }
    const double pivot = rows[column][column];
    for (double& value : rows[column]) value /= pivot;
    for (size_t row = 0; row < size; ++row) {
      const double factor = row == column ? 0 : rows[row][column];
      for (size_t k = 0; k < 2 * size; ++k) rows[row][k] -= factor * rows[column][k];
    }
  }
}

}  // namespace

// The new coefficients must give, in direction M·d, the colour that the old ones gave in direction d.
[[gnu::cold]] ShRotation::ShRotation(const Matrix3& rotation) {
  for (int degree = 1; degree <= kMaxRotatedShDegree; ++degree) {
    const size_t first = shCoefficients(degree - 1);
    const size_t size = 2 * degree + 1;
    System rows{};
    for (size_t row = 0; row < size; ++row) {
      const Direction d = genericDirection(row);
      Direction rotated;
      for (size_t i = 0; i < 3; ++i) rotated[i] = rotation[i][0] * d[0] + rotation[i][1] * d[1] + rotation[i][2] * d[2];
      std::memcpy(&rows[row][0], &shBasis(rotated)[first], size * sizeof(double));
      std::memcpy(&rows[row][size], &shBasis(d)[first], size * sizeof(double));
    }
    eliminate(rows, size);
    for (size_t from = 0; from < size; ++from) {
      for (size_t to = 0; to < size; ++to) {
        // Exact zeros make a flip of axes lossless.
        const double share = rows[to][size + from];
        shares_[first + from][to] = std::fabs(share) < 1e-9 ? 0.0F : static_cast<float>(share);
      }
    }
  }
}

void ShRotation::apply(Block& block) const {
  const size_t coefficients = shCoefficients(block.sh_degree);
  if (coefficients == 0) return;
  // Each band's excess lanes are zero, and the next band overwrites them.
  float rotated[3 * kCoefficients + kWidestBand];
  for (size_t splat = 0; splat < block.count; ++splat) {
    uint8_t* row = block.shRow(splat);
    for (size_t channel = 0; channel < 3 * coefficients; channel += coefficients) {
      for (size_t first = 0, size = 3; first < coefficients; first += size, size += 2) {
        for (size_t to = 0; to < size; to += 4) {
          Float4 sum = 0.0F;
          for (size_t from = first; from < first + size; ++from) {
            sum = sum + Float4::load(&shares_[from][to]) * load<float>(row + 4 * (channel + from));
          }
          sum.store(rotated + channel + first + to);
        }
      }
    }
    std::memcpy(row, rotated, 3 * coefficients * sizeof(float));
  }
}

}  // namespace splatpack
