#pragma once

#include "scene/source.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// What is done to a source after its steps.
struct FinalEdits {
  std::string axes;
  /// Whether the change of axes keeps the scene as it is drawn. Otherwise it goes by their letters.
  bool keeps_picture = true;
  bool encodes_srgb = false;
  /// Whether positions are rounded to floats next, so that a scene of doubles far from its origin is shifted there.
  bool shifts = false;
  /// That shift, where another scene has settled it.
  std::optional<Point3> shift{};
};

/// The error of a step that turns a scene whose degree is above `kMaxRotatedShDegree`.
Error cannotRotateSh();

/// A source after some steps, none of which needs the whole scene, and then their ending. Its first `skip` splats
/// are left out before that. It refuses a step that does not suit the source.
Expected<SourcePtr> edited(SourcePtr source, std::span<const Step> steps, const FinalEdits& final_edits,
                           const BatchFormat& format, uint64_t skip = 0);

}  // namespace splatpack
