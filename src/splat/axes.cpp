#include "splat/axes.hpp"

#include <algorithm>
#include <cmath>

namespace splatpack {
namespace {

/// A letter's index modulo 3 is the RUB axis that it lies along. The first three letters point in the positive
/// direction.
constexpr std::string_view kAxisLetters = "RUBLDF";

}  // namespace

bool isAxes(std::string_view text) {
  if (text.size() != 3 || text.find_first_not_of(kAxisLetters) != std::string_view::npos) return false;
  int seen = 0;
  for (const char letter : text) seen |= 1 << kAxisLetters.find(letter) % 3;
  return seen == 7;
}

Matrix3 axesMatrix(std::string_view from, std::string_view to) {
  Matrix3 m{};
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column) {
      if (kAxisLetters.find(to[row]) % 3 != kAxisLetters.find(from[column]) % 3) continue;
      m[row][column] = to[row] == from[column] ? 1 : -1;
    }
  }
  return m;
}

Matrix3 uprightMatrix(std::string_view axes) {
  return axes == "LUF" || axes == "FUR" || axes == "BUL" ? kIdentity : axesMatrix(axes, "RUB");
}

std::array<double, 3> multiply(const Matrix3& m, const std::array<double, 3>& v) {
  std::array<double, 3> product{};
  for (size_t i = 0; i < 3; ++i) {
    // Skipping zeros lets a change of axes take a vector with an infinite side.
    for (size_t k = 0; k < 3; ++k) product[i] += m[i][k] == 0 ? 0 : m[i][k] * v[k];
  }
  return product;
}

Matrix3 transposed(const Matrix3& m) {
  return {{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}};
}

Matrix3 multiply(const Matrix3& a, const Matrix3& b) {
  const Matrix3 columns = transposed(b);
  return transposed({multiply(a, columns[0]), multiply(a, columns[1]), multiply(a, columns[2])});
}

Matrix3 rotationMatrix(const std::array<double, 4>& quaternion) {
  auto [x, y, z, w] = quaternion;
  const double largest = std::max({std::abs(x), std::abs(y), std::abs(z), std::abs(w)});
  for (double* part : {&x, &y, &z, &w}) *part /= largest;
  const double two = 2 / (x * x + y * y + z * z + w * w);
  Matrix3 m{{{1 - two * (y * y + z * z), two * (x * y - w * z), two * (x * z + w * y)},
             {two * (x * y + w * z), 1 - two * (x * x + z * z), two * (y * z - w * x)},
             {two * (x * z - w * y), two * (y * z + w * x), 1 - two * (x * x + y * y)}}};
  // Round the entries, so that a rotation by 90° has exact zeros instead of tiny numbers.
  for (auto& row : m) {
    for (double& value : row) value = std::round(value * 1e12) / 1e12;
  }
  return m;
}

}  // namespace splatpack
