#pragma once

#include <array>

#include "core/simd.hpp"

namespace splatpack::raster {

/// Four vectors, one in each lane.
struct Vector3 {
  Float4 x, y, z;

  static Vector3 load(const Float4* from) { return {from[0], from[1], from[2]}; }
  /// The first three values, in every lane.
  template <size_t kSize>
  static Vector3 broadcast(const std::array<float, kSize>& values) {
    return {values[0], values[1], values[2]};
  }
  void store(Float4* to) const {
    to[0] = x;
    to[1] = y;
    to[2] = z;
  }

  friend Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector3 operator*(const Vector3& a, const Vector3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend Vector3 operator*(const Vector3& a, Float4 b) { return {a.x * b, a.y * b, a.z * b}; }
};

inline float sumOf(Float4 a) { return (a.lane<0>() + a.lane<1>()) + (a.lane<2>() + a.lane<3>()); }

inline Float4 dot(const Vector3& a, const Vector3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

inline Float4 largestOf(const Vector3& v) { return max(max(v.x, v.y), v.z); }
inline Float4 middleOf(const Vector3& v) { return max(min(v.x, v.y), min(max(v.x, v.y), v.z)); }

inline Vector3 select(Int4 mask, const Vector3& yes, const Vector3& no) {
  return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}

inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The unit axes of four splats, in the scene.
struct LocalAxes {
  Vector3 x, y, z;

  /// From quaternions x, y, z, w of any length. A zero one is the identity.
  static LocalAxes of(const Float4* rotation) {
    const auto [i, j, k] = Vector3::load(rotation);
    const Float4 w = rotation[3];
    const Float4 two = 2.0F / max(i * i + j * j + k * k + w * w, 1e-30F);
    return {{1.0F - two * (j * j + k * k), two * (i * j + w * k), two * (i * k - w * j)},
            {two * (i * j - w * k), 1.0F - two * (i * i + k * k), two * (j * k + w * i)},
            {two * (i * k + w * j), two * (j * k - w * i), 1.0F - two * (i * i + j * j)}};
  }

  Vector3 toLocal(const Vector3& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  Vector3 toScene(const Vector3& v) const { return x * v.x + y * v.y + z * v.z; }
};

}  // namespace splatpack::raster
