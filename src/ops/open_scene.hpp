#pragma once

#include "scene/scene.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

struct InputRequest {
  /// The number by which the host knows this input.
  size_t number = 0;
  /// The steps for this input alone, in its own axes.
  std::vector<Step> steps{};
};

/// What a user asks of a scene. Every value is within its documented range.
struct SceneRequest {
  /// There is at least one input.
  std::vector<InputRequest> inputs{};
  /// The environment of a streamed SOG.
  std::optional<InputRequest> environment{};
  /// The steps for the merged scene, in the first input's axes.
  std::vector<Step> steps{};
  /// The axes of the result. They override the consumer's default axes.
  std::optional<std::string> axes{};
  int max_sh_degree = kMaxShDegree;
  uint64_t max_splats = UINT64_MAX;
  /// For a public site: leaves out comments, extras, extra columns and invisible splats, with no warning.
  bool keeps_only_what_shows = false;
  /// Whether a loss that would show is a warning. Otherwise it is an error.
  bool allows_loss = false;
};

/// The requirements of a scene's consumer, such as a file writer.
struct SceneNeeds {
  /// The consumer's name in messages, such as "SPZ".
  std::string name{};
  /// The axes that the consumer expects. The default is the first input's.
  std::optional<std::string> axes{};
  int max_sh_degree = kMaxShDegree;
  /// SH is padded with zeros up to this degree.
  int min_sh_degree = 0;
  bool keeps_columns = false;
  /// If false, linear colours are converted to sRGB.
  bool keeps_linear_color = true;
  /// If false, an antialiased scene is converted so that it can be drawn without antialiasing.
  bool keeps_antialiasing = true;
  /// Whether the consumer adds `Scene::shift` back to the positions, so that the shift need not be recorded.
  bool keeps_doubles = false;
  /// When a double-precision scene is compared with another, this is the other scene's shift, in the upright space.
  std::optional<Point3> upright_shift{};
  /// Whether it takes floats as `Gaussians` have them, with linear scales, and with any NaN or infinity.
  bool takes_floats = false;
  /// Whether to warn about input data that the result lacks. It is true if the result is meant to replace the inputs.
  bool warns_of_losses = true;
  /// Whether each input is a level of detail. If so, a streamed SOG as the only input supplies all of its levels.
  bool takes_levels = false;
};

/// Returns whether a step must store the whole scene. Simplifying and dropping floaters do.
bool needsWholeScene(const Step& step);

/// Opens the inputs, and chains the steps to them. It refuses a step that does not suit them, before any splat is read.
/// Once the first input is open, `adapt` may replace the needs.
Task<std::unique_ptr<Scene>> openScene(Context& context, const SceneRequest& request, SceneNeeds needs,
                                       std::function<SceneNeeds(const InputInfo&)> adapt = nullptr);

}  // namespace splatpack
