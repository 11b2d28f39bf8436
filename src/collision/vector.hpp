#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace splatpack::collision {

/// A point or a direction, with Y up. Doubles keep a step of a millimetre in a scene that lies far from the origin.
struct Vector {
  double x = 0, y = 0, z = 0;

  double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  friend Vector operator+(const Vector& a, const Vector& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator-(const Vector& a, const Vector& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector operator*(const Vector& a, double b) { return {a.x * b, a.y * b, a.z * b}; }
};

inline constexpr Vector kUp{0, 1, 0};
inline constexpr Vector kDown{0, -1, 0};

inline double dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(const Vector& a) { return std::sqrt(dot(a, a)); }
inline Vector mix(const Vector& a, const Vector& b, double t) { return a + (b - a) * t; }
/// The horizontal part.
inline Vector level(const Vector& a) { return {a.x, 0, a.z}; }

struct Box {
  Vector min, max;

  Vector nearestTo(const Vector& point) const {
    return {std::clamp(point.x, min.x, max.x), std::clamp(point.y, min.y, max.y), std::clamp(point.z, min.z, max.z)};
  }
};

}  // namespace splatpack::collision
