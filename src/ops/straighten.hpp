#pragma once

#include "scene/scene.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// Straightens sources that must get the same transform, such as a scene and its environment. The first source is
/// surveyed at each of its `Straighten` steps. The other sources start after it, and reuse its transforms.
class Straightenings {
 public:
  /// Call this before adding the steps of each source.
  Straightenings& forNextSource() {
    ++sources_;
    next_ = 0;
    return *this;
  }
  /// Returns whether this is the first source. That one is surveyed, so it must be readable twice.
  bool isFirstSource() const { return sources_ == 1; }

  SourcePtr add(Scene& scene, SourcePtr source, const step::Straighten& step);

  /// `p' = scale·rotation·p + shift`, for positions from which `source_shift` has been subtracted.
  struct Move {
    Matrix3 rotation = kIdentity;
    double scale = 1;
    Point3 shift{};
    Point3 source_shift{};
  };

 private:
  std::vector<std::shared_ptr<std::optional<Move>>> moves_;
  size_t sources_ = 0;
  size_t next_ = 0;
};

/// The task that computes the straightening transform from a sample. It is in the `picture` module, which contains the
/// survey.
Task<Blobs> straightenTask(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack
