#pragma once

#include <cmath>

#include "raster/view.hpp"
#include "splat/axes.hpp"
#include "splatpack/picture.hpp"

// Converts a user's camera to the rasteriser's `View`. All the maths before that is in doubles.
namespace splatpack::picture {

inline Point3 operator+(const Point3& a, const Point3& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point3 operator-(const Point3& a, const Point3& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point3 operator*(const Point3& a, double b) { return {a[0] * b, a[1] * b, a[2] * b}; }
inline double dot(const Point3& a, const Point3& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(const Point3& a) { return std::sqrt(dot(a, a)); }
inline Point3 normalized(const Point3& a) { return length(a) > 0 ? a * (1 / length(a)) : a; }
inline Point3 cross(const Point3& a, const Point3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double tangentOfHalf(double degrees);

/// Returns the camera's right, up and back axes. If it looks along `up`, the top of its picture is -Z, or Y if it looks
/// along Z too.
Matrix3 cameraAxes(const Point3& to_camera, const Point3& up = {0, 1, 0});

/// The settings for drawing a scene, which follow from its traits.
struct DrawSettings {
  Matrix3 upright = kIdentity;
  bool antialiased = false;
  bool linear_color = false;
};

/// Returns the camera that gives the same picture after `shift` has been subtracted from the scene.
AnyCamera shifted(AnyCamera camera, const Point3& shift);

/// `camera` is a `MatrixCamera`, or a `Camera` that has a target.
raster::View viewOf(const AnyCamera& camera, const DrawSettings& settings, const Canvas& canvas);

}  // namespace splatpack::picture
