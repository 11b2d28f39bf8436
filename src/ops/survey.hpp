#pragma once

#include "scene/scene.hpp"
#include "survey/survey.hpp"

// Connects the survey to a job's scenes and stores.
namespace splatpack {

/// Returns which other axes the survey may choose for this scene.
inline survey::OtherAxes otherAxesOf(const Scene& scene) {
  return scene.has_settled_axes ? survey::OtherAxes::kNone : survey::OtherAxes::kConventions;
}

/// Returns the survey's options for a camera. A camera that the user placed refers to the scene's axes as read, so the
/// survey must keep those.
survey::SurveyOptions surveyOptionsFor(const Scene& scene, const AnyCamera& camera);

/// Reads a store once, and leaves it as it is.
Task<survey::Sample> sampleStore(Context& context, RowStore& store);

/// `appendSample` adds a sample to a task's arguments, and `takeSample` removes it from their front.
Status appendSample(Context& context, const survey::Sample& sample, Blobs& arguments);
Result<survey::Sample> takeSample(Blobs& arguments);

/// Warns if the survey changed the axes from `read_axes`, or suspects that they are wrong.
void warnOfAxes(Context& context, const std::string& read_axes, const survey::UpFinding& found);

}  // namespace splatpack
