#pragma once

#include <functional>
#include <vector>

#include "picture/camera.hpp"
#include "raster/table.hpp"

namespace splatpack::picture {

/// Cameras for a scene that comes with none. It frames a sample of the visible splats of the scene's subject.
class Framing {
 public:
  /// `splats` must outlive it, and are looked at only when a camera needs that.
  Framing(const raster::SplatTable& splats, const Matrix3& upright) : splats_(splats), upright_(upright) {}

  /// A `MatrixCamera` as it is, and any other as a `Camera` with a target.
  Result<AnyCamera> place(const AnyCamera& camera, double aspect);

 private:
  /// In the upright scene.
  struct Sample {
    Point3 centre;
    double reach;
  };

  Status takeSamples();
  /// The value of a measure that all samples but the strays are under.
  double upperEnd(const std::function<double(const Sample&)>& measure) const;
  Camera fromOutside(const Point3& direction, double aspect) const;

  const raster::SplatTable& splats_;
  Matrix3 upright_;
  std::vector<Sample> samples_;
  /// Known once the samples have been taken.
  std::optional<Point3> middle_;
};

}  // namespace splatpack::picture
