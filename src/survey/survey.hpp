#pragma once

#include "survey/framing.hpp"
#include "survey/place.hpp"
#include "survey/up.hpp"

// What every default depends on: which way is up, whether a scene is an object or a place, and where to look from.
//
//     const survey::Survey found(survey::sampleOf(table), {.other_axes = survey::OtherAxes::kAny});
//     for (const Camera& camera : found.viewpoints(64, seed)) draw(picture::viewOf(camera, {found.upright()}, canvas));
namespace splatpack::survey {

struct SurveyOptions {
  /// Those that the sample is read with.
  std::string axes = "RUB";
  OtherAxes other_axes = OtherAxes::kNone;
  /// Takes the scene for a place, or for an object, whatever it looks like.
  std::optional<bool> is_place{};
  /// The vertical field of view of its cameras, in degrees. By default 45 round an object, and 65 in a place.
  std::optional<double> fov{};
};

/// The findings about one scene. Its points and cameras are in the upright space of `axes()`. Any sample gives finite
/// answers, even an empty one, and the same sample always gives the same.
class Survey {
 public:
  Survey(const Sample& sample, const SurveyOptions& options);

  /// The scene's real axes.
  const std::string& axes() const { return up_.axes; }
  const std::string& suspectedAxes() const { return up_.suspected_axes; }
  /// From the scene's numbers to the upright space.
  Matrix3 upright() const { return uprightMatrix(up_.axes); }
  /// From the upright space to one in which the ground is level.
  const Matrix3& levelling() const { return levelling_; }

  /// Whether one looks round from inside it. Otherwise it is an object, which one looks at.
  bool isPlace() const { return is_place_; }
  /// Of the splats' centres, without the sky and strays.
  const Box& bounds() const { return framing_.bounds(); }
  /// Above the ground of a place. Zero if there is nowhere to stand.
  double eyeHeight() const { return is_place_ && !interior_.standpoints.empty() ? interior_.eye_height : 0; }
  /// The subject's box once it has been levelled. Its bottom is the ground.
  const Box& levelBounds() const { return level_bounds_; }

  /// The first view, for a picture whose width is `aspect` times its height.
  Camera start(double aspect) const;

  /// Cameras for square pictures, as a visitor would have them. Round an object, those with even numbers show all of
  /// it, and the others are at its radius from its centre. In a place they stand in free space.
  std::vector<Camera> viewpoints(size_t count, uint32_t seed) const;
  /// Whether the viewpoint with this number is a close view. All those in a place are.
  bool isCloseView(size_t index) const { return is_place_ || index % 2 == 1; }

  /// A grid over the subject that is as fine as a visitor needs, or as `voxel_size` says, and that stays small.
  GridShape collisionGrid(std::optional<double> voxel_size) const;

  /// A `MatrixCamera` as it is, and any other as a `Camera` with a target.
  AnyCamera complete(const AnyCamera& camera, double aspect) const;

 private:
  Camera lookingFrom(const Standpoint& point, size_t direction, const Point3& heading) const;
  Camera insideView(uint32_t seed, uint32_t index) const;

  UpFinding up_;
  Matrix3 levelling_ = kIdentity;
  Framing framing_;
  /// From an object toward its start view.
  Point3 front_{};
  /// In the level space.
  Interior interior_;
  bool is_place_ = false;
  double fov_ = 0;
  /// Of the subject, roughly.
  double surface_area_ = 0;
  Box level_bounds_;
};

}  // namespace splatpack::survey
