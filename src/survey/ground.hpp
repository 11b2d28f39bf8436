#pragma once

#include <optional>

#include "survey/subject.hpp"

namespace splatpack::survey {

/// A flat layer that holds a good part of a scene's surfaces, such as a floor or a table.
struct Layer {
  Point3 normal{};
  /// The part of the surfaces that it holds.
  double share = 0;
};

/// The densest flat layer whose normal is within about 35° of `direction`, if one stands out.
std::optional<Layer> findLayer(std::span<const Splat> subject, const Point3& direction);

/// The height along `up` of what the subject stands on: its lowest large layer, or else its lowest splats.
double findGroundHeight(std::span<const Splat> subject, const Point3& up);

/// How firmly the subject would stand on its bottom and on its top, once `frame` has rotated it. Each is how far its
/// centre of mass is within the edge of what touches the ground, over half of `width`, and is negative if it would
/// fall.
std::array<double, 2> stabilityOf(std::span<const Splat> subject, const Matrix3& frame, double width);

/// The least rotation that takes the unit vector `up` to +Y.
Matrix3 levelling(const Point3& up);

}  // namespace splatpack::survey
