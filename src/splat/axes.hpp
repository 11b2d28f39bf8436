#pragma once

#include <string_view>

#include "splat/sh_rotation.hpp"

// Axes are three letters that say where +X, +Y and +Z point: Right or Left, Up or Down, Forward or Back.
namespace splatpack {

inline constexpr Matrix3 kIdentity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

bool isAxes(std::string_view text);

/// Takes coordinates in `from` to coordinates in `to`.
Matrix3 axesMatrix(std::string_view from, std::string_view to);

/// Stands a scene upright in a right-handed world with Y up.
Matrix3 uprightMatrix(std::string_view axes);

Matrix3 multiply(const Matrix3& a, const Matrix3& b);
std::array<double, 3> multiply(const Matrix3& m, const std::array<double, 3>& v);
Matrix3 transposed(const Matrix3& m);

/// Of a quaternion x, y, z, w of any length but zero.
Matrix3 rotationMatrix(const std::array<double, 4>& quaternion);

}  // namespace splatpack
