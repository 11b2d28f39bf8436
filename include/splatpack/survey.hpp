#pragma once

#include <string>

#include "splatpack/picture.hpp"

namespace splatpack {

/// What the survey finds. Points are in the upright space of `axes`.
struct SurveyReport {
  /// The axes that the scene really has.
  std::string axes{};
  /// Whether one looks round from inside it. Otherwise it is an object, which one looks at.
  bool is_place = false;
  /// A good first view, for a square picture.
  Camera start{};
  /// Above the ground of a place, in the scene's units. Zero for an object, and where there is nowhere to stand.
  double eye_height = 0;
  /// The box of the splats' centres, without the sky and strays.
  Point3 min{};
  Point3 max{};
};

}  // namespace splatpack
