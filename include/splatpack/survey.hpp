#pragma once

#include <string>

#include "splatpack/picture.hpp"

namespace splatpack {

/// The result of `surveySplats`. Points are in the upright space of `axes`, in which Y is up.
struct SurveyReport {
  /// The axes that the scene really has.
  std::string axes{};
  /// True for a place, such as a room, which is viewed from inside. False for an object, which is viewed from outside.
  bool is_place = false;
  /// A good first view, for a square picture.
  Camera start{};
  /// A visitor's eye height above the ground, in the scene's units. It is zero for an object, and for a place with no
  /// ground to stand on.
  double eye_height = 0;
  /// The bounding box of the splats' centres, without the sky and outliers.
  Point3 min{};
  Point3 max{};
};

}  // namespace splatpack
