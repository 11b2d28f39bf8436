#pragma once

#include "scene/source.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// The edits that are applied to a source after the user's steps.
struct FinalEdits {
  std::string axes;
  /// If true, the change of axes leaves the drawn scene unchanged. If false, coordinates are converted by the letters
  /// of the axes.
  bool keeps_picture = true;
  bool encodes_srgb = false;
  /// Whether positions will be rounded to floats next. If so, a double-precision scene that is far from its origin is
  /// shifted toward it.
  bool shifts = false;
  /// The shift to use, if another scene has already determined it.
  std::optional<Point3> shift{};
};

/// The error for a step that rotates a scene whose SH degree is above `kMaxRotatedShDegree`.
Error cannotRotateSh();

/// Wraps a source so that it drops its first `skip` splats, applies `steps`, and then applies `final_edits`. None of
/// the steps may need the whole scene. Returns an error for a step that cannot apply to this source.
Expected<SourcePtr> edited(SourcePtr source, std::span<const Step> steps, const FinalEdits& final_edits,
                           const BatchFormat& format, uint64_t skip = 0);

}  // namespace splatpack
