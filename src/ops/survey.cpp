#include "ops/survey.hpp"

namespace splatpack {
namespace {

/// Returns the axis that points up, such as "+Z".
std::string upAxisOf(std::string_view axes) {
  const size_t axis = axes.find_first_of("UD");
  return {axes[axis] == 'U' ? '+' : '-', "XYZ"[axis]};
}

}  // namespace

survey::SurveyOptions surveyOptionsFor(const Scene& scene, const AnyCamera& camera) {
  const auto* wanted = std::get_if<AutoCamera>(&camera);
  if (wanted == nullptr) return {scene.traits.axes};
  return {scene.traits.axes, otherAxesOf(scene), wanted->inside, wanted->fov};
}

Task<survey::Sample> sampleStore(Context& context, RowStore& store) {
  const auto batch = std::make_unique<Batch>();
  co_await batch->open(store.layout().sh_degree, store.layout().extra_count);
  RowReader reader(store, false);
  survey::Sampler sampler;
  while (true) {
    co_await context.host.pause();
    const bool has_more = co_await reader.next(*batch);
    if (!has_more) break;
    for (const Block& block : batch->blocks()) sampler.add(block);
  }
  co_return std::move(sampler).finish();
}

Status appendSample(Context& context, const survey::Sample& sample, Blobs& arguments) {
  SPLATPACK_TRY(context.append(arguments, asBytes(std::span(sample.by_count))));
  return context.append(arguments, asBytes(std::span(sample.by_size)));
}

Result<survey::Sample> takeSample(Blobs& arguments) {
  survey::Sample sample;
  for (std::vector<survey::Splat>* splats : {&sample.by_count, &sample.by_size}) {
    splats->resize(arguments.front()->size() / sizeof(survey::Splat));
    SPLATPACK_TRY(readAll(takeFirst(arguments, 1), asBytes(std::span(*splats)).data()));
  }
  return sample;
}

void warnOfAxes(Context& context, const std::string& read_axes, const survey::UpFinding& found) {
  const auto warn = [&](const Error& finding, std::string_view advice, const std::string& axes) {
    context.host.warn(withHint(finding, "sourceAxes", text({advice, " sourceAxes ", axes, "."}).c_str()));
  };
  if (found.axes != read_axes) {
    warn(makeError(code::kAxesInferred, "The scene has ", upAxisOf(found.axes), " up, and was stood upright as ",
                   found.axes, "."),
         "To leave it as it was, set", read_axes);
  } else if (!found.suspected_axes.empty()) {
    warn(makeError(code::kSuspectAxes, "The scene may have ", upAxisOf(found.suspected_axes),
                   " up, but was left as it is."),
         "If it looks wrong, try", found.suspected_axes);
  }
}

}  // namespace splatpack
