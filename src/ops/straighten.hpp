#pragma once

#include "scene/scene.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// Straightens sources that must move alike, such as a scene and its environment. The first source is surveyed at each
/// of its `Straighten` steps. The others are started after it, and get the same moves.
class Straightenings {
 public:
  /// Comes before the steps of each source.
  Straightenings& forNextSource() {
    ++sources_;
    next_ = 0;
    return *this;
  }
  /// Whether this is the first source, which must be able to repeat.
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

/// The task that finds a move from a sample. It is in the `picture` module, which has the survey.
Task<Blobs> straightenTask(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack
