#pragma once

#include <functional>

#include "simplify/gradient.hpp"

namespace splatpack::simplifier {

/// Gradient descent on every value of some splats, by Adam, with steps that shrink toward the end.
class Descent {
 public:
  /// How the four splats of a group move.
  struct Pace {
    /// Multiplies the size of every step.
    Float4 rate;
    /// About the side of a pixel at the splat, in the scene's units. It makes the gradient independent of those units.
    Float4 pixel;
  };

  struct Settings {
    uint32_t steps = 0;
    float max_opacity = 1;
    /// Multiplies the steps of rotations.
    float rotation_pace = 1;
    /// Gradients that are smaller than this make smaller steps.
    float epsilon = 1e-3F;
  };

  /// `splats` are to look like `original`. They must outlive the descent.
  Status begin(SplatTable& splats, const SplatTable& original, const Settings& settings);

  /// For `PictureError::measure` to fill before each step.
  std::span<PixelSums> sums() { return sums_.span(); }
  void step(const View& view, const std::function<Pace(size_t group)>& pace_of);

 private:
  /// Adam's running means for a group: of the gradient, and of its square.
  struct Moments {
    Gradient mean, square;
  };

  SplatTable* splats_ = nullptr;
  Buffer<PixelSums> sums_;
  Buffer<Moments> moments_;
  Settings settings_;
  float sh_rate_ = 0;
  uint32_t steps_done_ = 0;
};

}  // namespace splatpack::simplifier
