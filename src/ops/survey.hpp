#pragma once

#include "scene/scene.hpp"
#include "survey/survey.hpp"

// The survey, for the scenes and stores of a job.
namespace splatpack {

/// The axes that a picture of this scene may show it with, in place of its own.
inline survey::OtherAxes otherAxesOf(const Scene& scene) {
  return scene.has_settled_axes ? survey::OtherAxes::kNone : survey::OtherAxes::kConventions;
}

/// The survey that a camera asks for. A user's own camera was chosen for the scene as it is read, which then stays so.
survey::SurveyOptions surveyOptionsFor(const Scene& scene, const AnyCamera& camera);

/// Reads a store once, and leaves it as it is.
Task<survey::Sample> sampleStore(Context& context, RowStore& store);

/// Adds a sample to the arguments of a task, and takes it from their front again.
Status appendSample(Context& context, const survey::Sample& sample, Blobs& arguments);
Result<survey::Sample> takeSample(Blobs& arguments);

/// Tells the user if a scene that was read with `read_axes` is taken to have others, or may have.
void warnOfAxes(Context& context, const std::string& read_axes, const survey::UpFinding& found);

}  // namespace splatpack
