#include "simplify/viewpoints.hpp"

#include <algorithm>
#include <cmath>

#include "spatial/points.hpp"
#include "survey/survey.hpp"

namespace splatpack::simplifier {
namespace {

/// Not that of the default cameras of a comparison, which so judges a result from views that it was not fitted to.
constexpr uint32_t kSeed = 7;

/// The mean distance from an eye to the nearest other one.
float meanSpacing(const Viewpoints& viewpoints) {
  float sum = 0;
  for (const auto& eye : viewpoints.eyes) {
    float nearest = INFINITY;
    for (const auto& other : viewpoints.eyes) {
      if (other != eye) nearest = std::min(nearest, squaredDistance(eye, other));
    }
    if (nearest < INFINITY) sum += std::sqrt(nearest);
  }
  return sum / Viewpoints::kEyes;
}

}  // namespace

Viewpoints findViewpoints(const survey::Sample& sample, const std::string& axes) {
  const survey::Survey found(sample, {axes, survey::OtherAxes::kAny});
  Viewpoints viewpoints{.is_place = found.eyeHeight() > 0};
  // Round an object, every second camera is close to it.
  const std::vector<Camera> cameras = found.viewpoints(2 * Viewpoints::kEyes, kSeed);
  const Matrix3 to_scene = transposed(found.upright());
  for (size_t i = 0; i < Viewpoints::kEyes; ++i) {
    const Point3 eye = multiply(to_scene, cameras[2 * i + 1].position);
    std::ranges::transform(eye, viewpoints.eyes[i].begin(), [](double value) { return static_cast<float>(value); });
  }
  const double min_spacing = viewpoints.is_place ? 0.5 * found.eyeHeight() : 0.25 * found.bounds().longestSide();
  viewpoints.spacing = std::max({static_cast<float>(min_spacing), 2 * meanSpacing(viewpoints), 1e-15F});
  return viewpoints;
}

}  // namespace splatpack::simplifier
