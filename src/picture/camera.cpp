#include "picture/camera.hpp"

#include <numbers>

namespace splatpack::picture {
namespace {

/// `xyz · p + w`.
struct Plane {
  Point3 xyz{};
  double w = 0;
};

MatrixCamera matricesOf(const Camera& camera, double aspect) {
  // The distance to the near plane, as a fraction of the distance to the target. There is no far plane.
  constexpr double kNear = 0.01;
  const Point3 to_camera = camera.position - *camera.target;
  const Matrix3 axes = cameraAxes(to_camera, camera.up);
  MatrixCamera matrices;
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 3; ++column) matrices.view[4 * column + row] = axes[row][column];
    matrices.view[12 + row] = -dot(axes[row], camera.position);
  }
  matrices.view[15] = 1;
  const double nearest = kNear * length(to_camera);
  if (camera.orthographic_height) {
    const double zoom = 2 / *camera.orthographic_height;
    matrices.projection = {zoom / aspect, 0, 0, 0, 0, zoom, 0, 0, 0, 0, -1e-30, 0, 0, 0, -1, 1};
  } else {
    const double zoom = 1 / tangentOfHalf(camera.fov);
    matrices.projection = {zoom / aspect, 0, 0, 0, 0, zoom, 0, 0, 0, 0, -1, -1, 0, 0, -2 * nearest, 0};
  }
  return matrices;
}

raster::View::Row toRow(const Point3& xyz, double w) {
  return {static_cast<float>(xyz[0]), static_cast<float>(xyz[1]), static_cast<float>(xyz[2]), static_cast<float>(w)};
}

}  // namespace

double tangentOfHalf(double degrees) { return std::tan(degrees * std::numbers::pi / 360); }

Matrix3 cameraAxes(const Point3& to_camera, const Point3& up) {
  const Point3 back = length(to_camera) > 0 ? normalized(to_camera) : Point3{0, 0, 1};
  Point3 right{};
  for (const Point3& top : {normalized(up), Point3{0, 0, -1}, Point3{0, 1, 0}}) {
    if (length(right) <= 1e-9) right = cross(top, back);
  }
  right = normalized(right);
  return {right, cross(back, right), back};
}

AnyCamera shifted(AnyCamera camera, const Point3& shift) {
  if (auto* placed = std::get_if<Camera>(&camera)) {
    for (size_t axis = 0; axis < 3; ++axis) {
      placed->position[axis] -= shift[axis];
      if (placed->target) (*placed->target)[axis] -= shift[axis];
    }
  } else if (auto* matrices = std::get_if<MatrixCamera>(&camera)) {
    for (size_t i = 0; i < 12; ++i) matrices->view[12 + i % 4] += matrices->view[i] * shift[i / 4];
  }
  return camera;
}

raster::View viewOf(const AnyCamera& camera, const DrawSettings& settings, const Canvas& canvas) {
  const auto* placed = std::get_if<Camera>(&camera);
  const auto [m, p, depth_range] =
      placed ? matricesOf(*placed, static_cast<double>(canvas.width) / canvas.height) : std::get<MatrixCamera>(camera);

  // The transform from the scene's coordinates to the camera's. `inverse(i)` gives column i of its inverse.
  const Matrix3 rows =
      multiply(Matrix3{{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}}, settings.upright);
  const Point3 shift{m[12], m[13], m[14]};
  const double determinant = dot(rows[0], cross(rows[1], rows[2]));
  const auto inverse = [&](size_t i) {
    return cross(rows[(i + 1) % 3], rows[(i + 2) % 3]) * (determinant != 0 ? 1 / determinant : 1);
  };
  const Point3 eye = (inverse(0) * shift[0] + inverse(1) * shift[1] + inverse(2) * shift[2]) * -1;

  raster::View view;
  view.origin = toRow(eye, 0);
  const Point3 origin{view.origin[0], view.origin[1], view.origin[2]};
  const auto from_origin = [&](const Plane& in_camera, double factor) {
    const Point3 xyz = multiply(transposed(rows), in_camera.xyz) * factor;
    return toRow(xyz, (dot(in_camera.xyz, shift) + in_camera.w) * factor + dot(xyz, origin));
  };
  view.right = from_origin({{p[0], p[4], p[8]}, p[12]}, canvas.width / 2.0);
  view.down = from_origin({{p[1], p[5], p[9]}, p[13]}, canvas.height / -2.0);
  view.divisor = from_origin({{p[3], p[7], p[11]}, p[15]}, 1);
  view.depth = from_origin({{0, 0, 1}, 0}, -1);

  // The distances in front of the camera that project to the two ends of `depth_range`.
  const double nearest = (p[14] - depth_range[0] * p[15]) / (p[10] - depth_range[0] * p[11]);
  const double farthest = (p[14] - depth_range[1] * p[15]) / (p[10] - depth_range[1] * p[11]);
  view.nearest = static_cast<float>(nearest);
  if (farthest > nearest) view.farthest = static_cast<float>(farthest);
  const bool is_orthographic = p[11] == 0;
  view.direction = is_orthographic ? toRow(normalized(inverse(2) * -1), 0) : toRow(origin - eye, 1);
  view.width = canvas.width;
  view.height = canvas.height;
  view.antialiased = settings.antialiased;
  view.encodes_srgb = settings.linear_color;
  return view;
}

}  // namespace splatpack::picture
