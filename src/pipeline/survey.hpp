#pragma once

#include "pipeline/convert.hpp"
#include "splatpack/survey.hpp"

// The job that surveys a scene in one pass, and writes its collision voxels in a second.
namespace splatpack {

struct VoxelRequest {
  /// The name of the binary file. The JSON file is the host's main file.
  std::string bin_name{};
  std::optional<double> voxel_size{};
};

struct SurveyRequest {
  SceneRequest scene{};
  /// The start view. If the user gives a `Camera`, the scene keeps its axes.
  AnyCamera start{};
  std::optional<VoxelRequest> voxels{};
  /// Whether the caller will use the axes that the survey finds. If false, the scene keeps its own axes, and a
  /// difference gives a warning.
  bool may_rotate = true;
};

struct SurveyResult {
  /// `counts.upright_shift` has been subtracted from the report's points, and from the voxels.
  SurveyReport report;
  /// The axes that the scene was read with.
  std::string read_axes;
  /// Whether the voxels were carved for walking, so that everything is solid except the space that a visitor can reach.
  bool is_walkable = false;
  JobSummary counts;
  /// Whether every input can be opened again.
  bool can_reopen = true;
};

Task<SurveyResult> surveyScene(Context& context, SurveyRequest request);

}  // namespace splatpack
