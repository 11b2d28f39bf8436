#pragma once

#include <string>

#include "survey/subject.hpp"

namespace splatpack::survey {

/// The axes that a scene may have in place of those that it is read with.
enum class OtherAxes {
  /// A mark in the file, or the user, has settled them.
  kNone,
  /// Those that unmarked files of its type come in.
  kConventions,
  /// Any. This is for a caller that needs good viewpoints, and shows the user no picture.
  kAny,
};

struct UpFinding {
  /// The axes that stand the scene upright, or those that it was read with if the evidence is not clear.
  std::string axes;
  /// Axes that seem more likely than `axes`, though not clearly so. Empty if there are none.
  std::string suspected_axes{};
};

/// Turning a scene that was right is worse than leaving one that is wrong, so it turns only on clear evidence.
UpFinding findUp(std::span<const Splat> subject, const std::string& axes, OtherAxes others);

/// Whether there is evidence that a scene stands upright with these axes, and not merely none against it.
bool isClearlyUpright(std::span<const Splat> subject, const std::string& axes);

}  // namespace splatpack::survey
