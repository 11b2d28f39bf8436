#pragma once

#include "pipeline/convert.hpp"
#include "splatpack/survey.hpp"

// The job that surveys a scene in one pass, and writes its collision voxels in a second.
namespace splatpack {

struct VoxelRequest {
  /// Of the binary file. The JSON is the host's main file.
  std::string bin_name{};
  std::optional<double> voxel_size{};
};

struct SurveyRequest {
  SceneRequest scene{};
  /// A `Camera` is the user's own start, and the scene then keeps its axes.
  AnyCamera start{};
  std::optional<VoxelRequest> voxels{};
  /// Whether the caller goes on with the axes that are found. Otherwise the scene keeps its own, with a warning.
  bool may_rotate = true;
};

struct SurveyResult {
  /// From its points, and from the voxels, `counts.upright_shift` has been subtracted.
  SurveyReport report;
  /// Those that the scene was read with.
  std::string read_axes;
  /// Whether all of the voxels are solid but the space that a visitor can walk to.
  bool is_walkable = false;
  JobSummary counts;
  /// Whether every input can be opened again.
  bool can_reopen = true;
};

Task<SurveyResult> surveyScene(Context& context, SurveyRequest request);

}  // namespace splatpack
