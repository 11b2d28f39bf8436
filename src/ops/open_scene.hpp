#pragma once

#include "scene/scene.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

struct InputRequest {
  /// The host's number for it.
  size_t number = 0;
  /// Its own steps, in its own axes.
  std::vector<Step> steps{};
};

/// What a user asks of a scene. Every value is within its documented range.
struct SceneRequest {
  /// At least one.
  std::vector<InputRequest> inputs{};
  /// For a streamed SOG.
  std::optional<InputRequest> environment{};
  /// The steps of the whole, in the first input's axes.
  std::vector<Step> steps{};
  /// The axes of the result, in place of those that the consumer is known by.
  std::optional<std::string> axes{};
  int max_sh_degree = kMaxShDegree;
  uint64_t max_splats = UINT64_MAX;
  /// For a public site: leaves out comments, extras, extra columns and invisible splats, with no warning.
  bool keeps_only_what_shows = false;
  /// Whether a loss that would show is a warning. Otherwise it is an error.
  bool allows_loss = false;
};

/// What a scene's consumer needs of it.
struct SceneNeeds {
  /// For messages, such as "SPZ".
  std::string name{};
  /// By default, the first input's.
  std::optional<std::string> axes{};
  int max_sh_degree = kMaxShDegree;
  /// SH is padded with zeros up to this degree.
  int min_sh_degree = 0;
  bool keeps_columns = false;
  /// Otherwise linear light is turned into sRGB.
  bool keeps_linear_color = true;
  /// Otherwise an antialiased scene is converted to a plain one.
  bool keeps_antialiasing = true;
  /// Whether it adds `Scene::shift` back, and so has no need to record it.
  bool keeps_doubles = false;
  /// For a scene of doubles that is compared with another: that one's shift, in the upright space.
  std::optional<Point3> upright_shift{};
  /// Whether it takes floats as `Gaussians` have them, with linear scales, and with any NaN or infinity.
  bool takes_floats = false;
  /// Whether it stands for its inputs, so that what it lacks of them is worth a warning.
  bool warns_of_losses = true;
  /// Whether each input is a level of detail. One that is a streamed SOG then stands for each of its own.
  bool takes_levels = false;
};

/// Whether a step stores the scene, to thin it.
bool needsWholeScene(const Step& step);

/// Opens the inputs, and chains the steps to them. It refuses a step that does not suit them, before any splat is read.
/// Once the first input is open, `adapt` may replace the needs.
Task<std::unique_ptr<Scene>> openScene(Context& context, const SceneRequest& request, SceneNeeds needs,
                                       std::function<SceneNeeds(const InputInfo&)> adapt = nullptr);

}  // namespace splatpack
