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
  /// Whether it takes floats as `Gaussians` have them, with linear scales, and with any NaN or infinity.
  bool takes_floats = false;
  /// Whether it stands for its inputs, so that what it lacks of them is worth a warning.
  bool warns_of_losses = true;
  /// Whether each input is a level of detail. One that is a streamed SOG then stands for each of its own.
  bool takes_levels = false;
};

/// Opens the inputs, and chains the steps to them. It refuses a step that does not suit them, before any splat is read.
Task<std::unique_ptr<Scene>> openScene(Context& context, const SceneRequest& request, const SceneNeeds& needs);

}  // namespace splatpack
