#include "ops/open_scene.hpp"

#include <algorithm>

#include "core/unicode.hpp"
#include "ops/edits.hpp"
#include "ops/floaters.hpp"
#include "ops/simplify.hpp"

namespace splatpack {
namespace {

/// An operation that needs all of its source at once. It stores that, and changes the store.
class HeldSource final : public Source {
 public:
  HeldSource(Scene& scene, SourcePtr source, std::unique_ptr<StoreOperation> operation)
      : scene_(scene),
        source_(std::move(source)),
        operation_(std::move(operation)),
        store_(scene.context, scene.layout, kMaxHeldBytes) {
    axes = source_->axes;
    max_count = operation_->maxCountAfter(source_->max_count);
  }

  std::optional<uint64_t> count() const override { return store_.count(); }
  bool canRepeat() const override { return true; }
  bool isInMemory() const override { return true; }
  void expectSecondPass() override { reader_.emplace(store_, false); }

  Task<> start() override {
    if (source_) {
      operation_->prepare(source_->max_count);
      co_await scene_.hold(*source_, store_);
      source_.reset();
      co_await operation_->run(store_);
    }
    reader_.emplace(store_, true);
  }

  Task<bool> next(Batch& batch) override {
    batch.input = 0;
    co_return co_await reader_->next(batch);
  }

 private:
  Scene& scene_;
  /// Null once it has been stored.
  SourcePtr source_;
  std::unique_ptr<StoreOperation> operation_;
  RowStore store_;
  std::optional<RowReader> reader_;
};

bool needsWholeScene(const Step& step) {
  return std::holds_alternative<step::DropFloaters>(step) || std::holds_alternative<step::Simplify>(step);
}

/// A source after any steps, and then in the axes `to`.
Expected<SourcePtr> chain(Scene& scene, SourcePtr source, std::span<const Step> steps, const std::string& to,
                          uint64_t skip = 0) {
  const size_t simple = std::ranges::find_if(steps, needsWholeScene) - steps.begin();
  if (simple == steps.size()) return edited(std::move(source), steps, to, scene.format, skip);

  const std::string own_axes = source->axes;
  Expected<SourcePtr> before = edited(std::move(source), steps.first(simple), own_axes, scene.format, skip);
  if (!before) return before;
  const auto* floaters = std::get_if<step::DropFloaters>(&steps[simple]);
  std::unique_ptr<StoreOperation> operation =
      floaters ? makeDropFloaters(scene.context, *floaters)
               : makeSimplify(scene.context, std::get<step::Simplify>(steps[simple]), scene.traits.antialiased);
  return chain(scene, std::make_unique<HeldSource>(scene, std::move(*before), std::move(operation)),
               steps.subspan(simple + 1), to);
}

/// One reading of one of the request's inputs.
struct PlannedInput {
  const InputRequest* request;
  bool is_environment = false;
  LevelChoice level{};
  /// How many splats at its start are no part of it.
  uint64_t skip = 0;
};

/// The levels and the environment of a streamed SOG, each as an input of its own.
std::vector<PlannedInput> unfoldLevels(const InputRequest& request, const InputInfo& info) {
  std::vector<PlannedInput> plan;
  const int coarsest = static_cast<int>(info.level_counts.size()) - 1;
  for (int lod = info.chosen_level.value_or(0); lod <= info.chosen_level.value_or(coarsest); ++lod) {
    plan.push_back({&request, false, {lod, false}});
  }
  // An environment is read after a level, and the coarsest costs least to skip.
  if (info.has_environment) plan.push_back({&request, true, {coarsest, true}, info.level_counts.back()});
  return plan;
}

Task<std::vector<PlannedInput>> openInputs(Scene& scene, const SceneRequest& request, const SceneNeeds& needs) {
  std::vector<PlannedInput> plan;
  for (const InputRequest& input : request.inputs) plan.push_back({&input});
  co_await scene.inputs.open(plan[0].request->number, plan[0].level);
  const InputInfo& first = scene.inputs.info(0);
  scene.has_unfolded_levels = needs.takes_levels && plan.size() == 1 && !first.level_counts.empty() && first.can_reopen;
  if (scene.has_unfolded_levels) {
    plan = unfoldLevels(request.inputs[0], first);
    scene.inputs.clear();
  }
  if (request.environment) plan.push_back({&*request.environment, true});
  for (size_t i = scene.inputs.size(); i < plan.size(); ++i) {
    co_await scene.inputs.open(plan[i].request->number, plan[i].level);
  }
  co_return plan;
}

Error explainEmptiness(std::span<const Step> steps, uint64_t read_count) {
  if (read_count == 0) return makeError(code::kEmptyResult, "The input has no splats.");
  Error error = makeError(code::kEmptyResult, "The edits left none of the ", read_count, " splats.");
  for (const Step& step : steps) {
    const auto* invisible = std::get_if<step::DropInvisible>(&step);
    const auto* box = std::get_if<step::Crop>(&step);
    const auto* sphere = std::get_if<step::CropSphere>(&step);
    if (invisible && invisible->min_opacity > 1) return withHint(error, "", "Opacities run from 0 to 1.");
    if ((box && !box->upright) || (sphere && !sphere->upright)) {
      error = withHint(error, "upright", "A region is in the input's own numbers, unless you set upright.");
    }
  }
  return error;
}

/// Extra columns are read if they are to be written, or if a filter may need them.
void chooseColumns(Scene& scene, std::span<const Step> steps, const SceneNeeds& needs) {
  const std::vector<ExtraColumn> columns = scene.inputs.mergeColumns();
  const bool filters =
      std::ranges::any_of(steps, [](const Step& s) { return std::holds_alternative<step::Filter>(s); });
  if (needs.keeps_columns || filters) scene.format.columns = columns;
  if (needs.keeps_columns) return scene.inputs.warnOfChangedColumns(columns);
  if (columns.empty() || !needs.warns_of_losses) return;
  std::vector<std::string> names;
  for (const ExtraColumn& column : columns) names.push_back(column.name);
  const Error dropped =
      makeError(code::kDataDropped, needs.name, " has no place for the columns ", listNames(names), ".");
  scene.context.host.warn(withHint(dropped, "", "A plain PLY keeps them."));
}

void describe(Scene& scene, std::span<const PlannedInput> plan, const SceneRequest& request, const SceneNeeds& needs) {
  std::vector<Step> all_steps = request.steps;
  for (size_t i = 0; i < plan.size(); ++i) {
    const InputInfo& info = scene.inputs.info(i);
    scene.read_count += info.count - plan[i].skip;
    scene.may_exceed_full_opacity |= !info.has_only_logits;
    // An environment does not give SH to every level that is made.
    if (!plan[i].is_environment || needs.takes_levels) {
      scene.source_sh_degree = std::max(scene.source_sh_degree, std::min(info.sh_degree, request.max_sh_degree));
    }
    all_steps.insert(all_steps.end(), plan[i].request->steps.begin(), plan[i].request->steps.end());
  }
  for (const Step& step : all_steps) {
    const auto* simplify = std::get_if<step::Simplify>(&step);
    scene.may_exceed_full_opacity |= simplify && simplify->merge.max_opacity > 1;
  }
  scene.traits = scene.inputs.mergeTraits();
  scene.traits.axes = request.axes.value_or(needs.axes.value_or(scene.traits.axes));
  scene.format.read_sh_degree = std::min(scene.source_sh_degree, needs.max_sh_degree);
  scene.format.sh_degree = std::max(scene.format.read_sh_degree, needs.min_sh_degree);
  scene.keeps_invalid = needs.takes_floats;
  scene.why_empty = explainEmptiness(all_steps, scene.read_count);
  if (needs.warns_of_losses) scene.inputs.warnOfLeftBehind();
  chooseColumns(scene, all_steps, needs);
  scene.layout = {scene.format.sh_degree, static_cast<uint32_t>(scene.format.columns.size()), needs.takes_floats};
}

}  // namespace

Task<std::unique_ptr<Scene>> openScene(Context& context, const SceneRequest& request, const SceneNeeds& needs) {
  auto scene = std::make_unique<Scene>(context);
  const std::vector<PlannedInput> plan = co_await openInputs(*scene, request, needs);
  describe(*scene, plan, request, needs);
  if (scene->read_count > request.max_splats) co_await fail(tooManySplats(scene->read_count, request.max_splats));

  const std::string shared_axes = scene->inputs.info(0).traits.axes;
  std::vector<SourcePtr> parts;
  for (size_t i = 0; i < plan.size(); ++i) {
    SourcePtr input = scene->inputs.source(i, scene->format);
    SourcePtr own = co_await chain(*scene, std::move(input), plan[i].request->steps, shared_axes, plan[i].skip);
    (plan[i].is_environment ? scene->environment : parts.emplace_back()) = std::move(own);
  }
  scene->main = co_await chain(*scene, concatenate(std::move(parts)), request.steps, scene->traits.axes);
  if (scene->environment) {
    // It is moved and cropped with the scene. The steps that count or thin the scene's own splats are not for it.
    std::vector<Step> steps = request.steps;
    std::erase_if(steps, [](const Step& s) { return needsWholeScene(s) || std::holds_alternative<step::Select>(s); });
    scene->environment = co_await chain(*scene, std::move(scene->environment), steps, scene->traits.axes);
  }
  co_return scene;
}

}  // namespace splatpack
