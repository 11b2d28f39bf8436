#pragma once

#include <array>

#include "raster/table.hpp"
#include "raster/view.hpp"
#include "simplify/common.hpp"
#include "simplify/viewpoints.hpp"

namespace splatpack::simplifier {

/// Orthographic views from all round a cell. Any run of consecutive numbers is spread evenly over the sphere.
class ViewSampler {
 public:
  /// For n splats, a picture is about `sharpness·√n` pixels across.
  ViewSampler(const SplatTable& splats, float sharpness, bool antialiased);

  /// `zoom` multiplies the sharpness.
  View view(uint32_t number, float zoom = 1) const;

  /// A depth in a view, in front of which splats are to be left out so that it shows the inside of a room.
  float cutDepth(uint32_t number, const SplatTable& splats) const;
  /// The same, through a known viewpoint near the cell, so that only what lies behind a visitor is left out.
  float eyeDepth(uint32_t number, const SplatTable& splats, const Viewpoints& viewpoints) const;

  /// The side of a pixel, in the scene's units.
  float pixel() const { return pixel_; }
  const std::array<float, 3>& centre() const { return centre_; }
  float radius() const { return radius_; }

 private:
  std::array<float, 3> centre_{};
  /// Of the ball that holds the splats' centres.
  float radius_ = 0;
  /// Round that ball, for their extent.
  float margin_ = 0;
  float pixel_ = 1;
  bool antialiased_;
};

/// The term of an evenly spread sequence from 0 to 1. Sequences with unrelated irrational steps are independent.
inline float spread(uint32_t number, double step) {
  const double value = 0.5 + number * step;
  return static_cast<float>(value - static_cast<double>(static_cast<uint64_t>(value)));
}

}  // namespace splatpack::simplifier
