#pragma once

#include <functional>

#include "survey/subject.hpp"

namespace splatpack::survey {

/// Cameras that show all of a subject from outside, in the upright scene.
class Framing {
 public:
  Framing() = default;
  Framing(std::span<const Splat> subject, const Matrix3& upright, double fov);

  /// Of the splats' centres, without strays.
  const Box& bounds() const { return bounds_; }
  /// Of the ball round the middle of `bounds` that holds the splats. It is above zero.
  double radius() const { return radius_; }

  /// From a direction, as near as shows all of the subject.
  Camera from(const Point3& direction, double aspect) const;

 private:
  struct Ball {
    Point3 centre;
    double radius;
  };

  /// The value of a measure that all balls but the strays are under.
  double upperEnd(const std::function<double(const Ball&)>& measure) const;

  std::vector<Ball> balls_;
  Box bounds_;
  double radius_ = 1;
  double fov_ = 0;
};

/// Which of some directions an object is best seen from. It is the first, unless another shows far more detail.
size_t findFront(std::span<const Splat> subject, const Matrix3& upright, const Framing& framing,
                 std::span<const Point3> directions);

}  // namespace splatpack::survey
