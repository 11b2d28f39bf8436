#include "ops/open_scene.hpp"

#include <algorithm>
#include <map>

#include "core/decimal.hpp"
#include "core/unicode.hpp"
#include "ops/antialiasing.hpp"
#include "ops/edits.hpp"
#include "ops/floaters.hpp"
#include "ops/simplify.hpp"
#include "ops/straighten.hpp"
#include "scene/comments.hpp"
#include "splat/axes.hpp"

namespace splatpack {
namespace {

/// A source for an operation that needs the whole scene. It reads its own source into a store, and runs the operation
/// on that.
class HeldSource final : public Source {
 public:
  HeldSource(Scene& scene, SourcePtr source, std::unique_ptr<StoreOperation> operation)
      : scene_(scene),
        source_(std::move(source)),
        operation_(std::move(operation)),
        store_(scene.context, scene.layout, kMaxHeldBytes) {
    axes = source_->axes;
    anchor = source_->anchor;
    shift = source_->shift;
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
  /// Null after its splats have been stored.
  SourcePtr source_;
  std::unique_ptr<StoreOperation> operation_;
  RowStore store_;
  std::optional<RowReader> reader_;
};

bool straightens(const Step& step) { return std::holds_alternative<step::Straighten>(step); }

bool rotates(const Step& step) {
  const auto* transform = std::get_if<step::Transform>(&step);
  return transform != nullptr && rotationMatrix(transform->rotate) != kIdentity;
}

/// Stores a source that cannot be read twice.
class KeepRows final : public StoreOperation {
 public:
  void prepare(uint64_t /*max_count*/) override {}
  Task<> run(RowStore& /*store*/) override { co_return; }
};

/// Whether a source is antialiased, and whether its consumer will draw it without antialiasing.
struct Antialiasing {
  bool of_source = false;
  /// This is set if an antialiased source will be drawn without antialiasing. It is the warning or error to give if the
  /// conversion fails.
  std::optional<Error> loss{};
};

Antialiasing antialiasingOfInput(const Scene& scene, size_t input) {
  const bool is_antialiased = scene.inputs.info(input).traits.antialiased;
  if (!is_antialiased || scene.traits.antialiased) return {is_antialiased};
  const Error loss = makeError(code::kPrecisionLost,
                               "Only some of the merged scenes were trained with antialiasing, and their fine detail "
                               "would be drawn too thick beside the others.");
  return {true, withHint(loss, "", "Keep them in separate files.")};
}

Antialiasing antialiasingOfWhole(const Scene& scene, const SceneNeeds& needs) {
  if (!scene.traits.antialiased || needs.keeps_antialiasing) return {scene.traits.antialiased};
  const Error loss = makeError(
      code::kPrecisionLost, needs.name,
      " cannot record that the scene was trained with antialiasing, so its fine detail would be drawn too thick.");
  return {true, withHint(loss, "", "Write SOG, SPZ or PLY.")};
}

/// Wraps a source so that it applies `steps`, removes antialiasing if necessary, and then applies the final edits `to`.
/// All sources that share `straightenings` get the transforms that were found for the first of them.
Expected<SourcePtr> chain(Scene& scene, SourcePtr source, std::span<const Step> steps, const FinalEdits& to,
                          Straightenings& straightenings, const Antialiasing& antialiasing, uint64_t skip = 0) {
  const auto is_own_source = [](const Step& step) { return needsWholeScene(step) || straightens(step); };
  const size_t simple = std::ranges::find_if(steps, is_own_source) - steps.begin();
  if (simple == steps.size() && !antialiasing.loss) return edited(std::move(source), steps, to, scene.format, skip);

  const FinalEdits stored{.axes = source->axes, .shifts = true};
  Expected<SourcePtr> before = edited(std::move(source), steps.first(simple), stored, scene.format, skip);
  if (!before) return before;
  if (simple == steps.size()) {
    SourcePtr plain = std::make_unique<HeldSource>(scene, std::move(*before),
                                                   makeRemoveAntialiasing(scene, stored.axes, *antialiasing.loss));
    return edited(std::move(plain), {}, to, scene.format);
  }
  if (const auto* straighten = std::get_if<step::Straighten>(&steps[simple])) {
    if (scene.format.sh_degree > kMaxRotatedShDegree) return cannotRotateSh();
    scene.has_settled_axes |= std::ranges::any_of(steps.first(simple), rotates);
    if (!(*before)->canRepeat() && straightenings.isFirstSource()) {
      *before = std::make_unique<HeldSource>(scene, std::move(*before), std::make_unique<KeepRows>());
    }
    SourcePtr straight = straightenings.add(scene, std::move(*before), *straighten);
    return chain(scene, std::move(straight), steps.subspan(simple + 1), to, straightenings, antialiasing);
  }
  const auto* floaters = std::get_if<step::DropFloaters>(&steps[simple]);
  std::unique_ptr<StoreOperation> operation =
      floaters
          ? makeDropFloaters(scene.context, *floaters, stored.axes)
          : makeSimplify(scene.context, std::get<step::Simplify>(steps[simple]), stored.axes, antialiasing.of_source);
  return chain(scene, std::make_unique<HeldSource>(scene, std::move(*before), std::move(operation)),
               steps.subspan(simple + 1), to, straightenings, antialiasing);
}

/// One reading of one of the request's inputs.
struct PlannedInput {
  const InputRequest* request;
  bool is_environment = false;
  LevelChoice level{};
  /// How many splats to skip at its start.
  uint64_t skip = 0;
};

/// The levels and the environment of a streamed SOG, each as an input of its own.
std::vector<PlannedInput> unfoldLevels(const InputRequest& request, const InputInfo& info) {
  std::vector<PlannedInput> plan;
  const int coarsest = static_cast<int>(info.level_counts.size()) - 1;
  for (int lod = info.chosen_level.value_or(0); lod <= info.chosen_level.value_or(coarsest); ++lod) {
    if (plan.empty() && lod < coarsest && !info.chosen_level && info.level_counts[lod] == 0) continue;
    plan.push_back({&request, false, {lod, false}});
  }
  // An environment can only be read after a level, so use the coarsest level, which costs least to skip.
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
      error = withHint(error, "upright", "A crop region is in the input's own coordinates, unless you set upright.");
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
  const Error dropped = makeError(code::kDataDropped, needs.name, " cannot store the columns ", listNames(names), ".");
  scene.context.host.warn(withHint(dropped, "", "A plain PLY keeps them, and so does a SOG of version 3."));
}

bool statesAxes(const InputInfo& info) {
  const auto names_axes = [](const std::string& comment) {
    Traits traits{.axes = ""};
    return applyComment(comment, traits) && !traits.axes.empty();
  };
  // By default an SPZ is RUB and other types are RDF. Any other axes, such as a glTF's, have been specified.
  const bool is_default = info.traits.axes == (info.type == FileType::kSpz ? "RUB" : "RDF");
  return info.has_stated_axes || !is_default || std::ranges::any_of(info.traits.comments, names_axes);
}

void describe(Scene& scene, std::span<const PlannedInput> plan, const SceneRequest& request, const SceneNeeds& needs) {
  std::vector<Step> all_steps = request.steps;
  for (size_t i = 0; i < plan.size(); ++i) {
    const InputInfo& info = scene.inputs.info(i);
    scene.read_count += info.count - plan[i].skip;
    scene.may_exceed_full_opacity |= !info.has_only_logits;
    // When levels are generated, the environment's SH degree must not raise the degree of every level.
    if (!plan[i].is_environment || needs.takes_levels) {
      scene.source_sh_degree = std::max(scene.source_sh_degree, std::min(info.sh_degree, request.max_sh_degree));
    }
    all_steps.insert(all_steps.end(), plan[i].request->steps.begin(), plan[i].request->steps.end());
  }
  for (const Step& step : all_steps) {
    const auto* simplify = std::get_if<step::Simplify>(&step);
    scene.may_exceed_full_opacity |= simplify && simplify->merge.max_opacity > 1;
  }
  scene.has_settled_axes = scene.inputs.any(statesAxes);
  scene.traits = scene.inputs.mergeTraits();
  scene.traits.linear_color &= needs.keeps_linear_color;
  if (request.keeps_only_what_shows) {
    std::erase_if(scene.traits.comments, std::not_fn(saysFlat));
    scene.traits.extras.clear();
  }
  scene.has_two_scales = !scene.inputs.any(std::not_fn(&InputInfo::has_two_scales));
  scene.keeps_doubles = needs.keeps_doubles && scene.inputs.any(&InputInfo::has_double_positions);
  scene.allows_loss = request.allows_loss;
  scene.traits.axes = request.axes.value_or(needs.axes.value_or(scene.traits.axes));
  scene.format.read_sh_degree = std::min(scene.source_sh_degree, needs.max_sh_degree);
  scene.format.sh_degree = std::max(scene.format.read_sh_degree, needs.min_sh_degree);
  scene.keeps_invalid = needs.takes_floats;
  scene.empty_error = explainEmptiness(all_steps, scene.read_count);
  if (needs.warns_of_losses) scene.inputs.warnOfLeftBehind();
  chooseColumns(scene, all_steps, needs);
  scene.layout = {scene.format.sh_degree, static_cast<uint32_t>(scene.format.columns.size()), needs.takes_floats};
}

/// Reports how far the scene was shifted, in a warning. It also adds a comment, unless the scene is for a public site.
void recordShift(Scene& scene, const SceneRequest& request) {
  const auto [x, y, z] = scene.shift();
  const std::string shift =
      text({toDecimal(x, 15), " ", toDecimal(y, 15), " ", toDecimal(z, 15), " in the axes ", scene.traits.axes});
  if (!request.keeps_only_what_shows) scene.traits.comments.push_back("splatpack subtracted " + shift);
  scene.context.warn(
      code::kSceneShifted,
      "The scene lies too far from its origin for 32-bit floats, so this was subtracted from its positions: ", shift,
      ".");
}

}  // namespace

bool needsWholeScene(const Step& step) {
  return std::holds_alternative<step::DropFloaters>(step) || std::holds_alternative<step::Simplify>(step);
}

Task<std::unique_ptr<Scene>> openScene(Context& context, const SceneRequest& request, SceneNeeds needs,
                                       std::function<SceneNeeds(const InputInfo&)> adapt) {
  auto scene = std::make_unique<Scene>(context);
  const std::vector<PlannedInput> plan = co_await openInputs(*scene, request, needs);
  if (adapt) needs = adapt(scene->inputs.info(0));
  needs.warns_of_losses &= !request.keeps_only_what_shows;
  describe(*scene, plan, request, needs);
  if (scene->read_count > request.max_splats) co_await fail(tooManySplats(scene->read_count, request.max_splats));

  std::vector<SourcePtr> parts;
  // All levels of one input get the same straightening.
  std::map<size_t, Straightenings> own_moves;
  for (size_t i = 0; i < plan.size(); ++i) {
    SourcePtr input = co_await scene->inputs.source(i, scene->format);
    const FinalEdits joining{.axes = scene->inputs.info(0).traits.axes,
                             .encodes_srgb = scene->inputs.info(i).traits.linear_color && !scene->traits.linear_color};
    SourcePtr own = co_await chain(*scene, std::move(input), plan[i].request->steps, joining,
                                   own_moves[plan[i].request->number].forNextSource(), antialiasingOfInput(*scene, i),
                                   plan[i].skip);
    (plan[i].is_environment ? scene->environment : parts.emplace_back()) = std::move(own);
  }
  std::vector<Step> steps = request.steps;
  if (request.keeps_only_what_shows) steps.emplace_back(step::DropInvisible{});
  FinalEdits final_edits{.axes = scene->traits.axes, .keeps_picture = !request.axes, .shifts = true};
  if (needs.upright_shift)
    final_edits.shift = multiply(transposed(uprightMatrix(final_edits.axes)), *needs.upright_shift);
  const bool has_given_levels = needs.takes_levels && parts.size() > 1;
  SourcePtr whole = concatenate(std::move(parts));
  if (has_given_levels && !whole->canRepeat() && std::ranges::any_of(steps, straightens)) {
    co_await fail(code::kUnsupportedFeature,
                  "Levels that come from streams cannot be straightened. Give them as files.");
  }
  const Antialiasing antialiasing = antialiasingOfWhole(*scene, needs);
  scene->traits.antialiased &= needs.keeps_antialiasing;
  Straightenings moves;
  scene->main = co_await chain(*scene, std::move(whole), steps, final_edits, moves.forNextSource(), antialiasing);
  if (scene->environment) {
    // The environment is transformed and cropped with the scene. It skips the steps that select by index, simplify or
    // drop floaters.
    std::erase_if(steps, [](const Step& s) { return needsWholeScene(s) || std::holds_alternative<step::Select>(s); });
    final_edits.shift = scene->shift();
    scene->environment->anchor = Anchor{};
    scene->environment =
        co_await chain(*scene, std::move(scene->environment), steps, final_edits, moves.forNextSource(), antialiasing);
  }
  const auto changes_rotation = [](std::span<const Step> list) {
    return std::ranges::any_of(list, rotates) || std::ranges::any_of(list, straightens);
  };
  scene->has_settled_axes |= request.axes || changes_rotation(steps) ||
                             std::ranges::any_of(request.inputs, changes_rotation, &InputRequest::steps);
  const bool is_recorded = needs.warns_of_losses || request.keeps_only_what_shows;
  if (scene->shift() != Point3{} && !scene->keeps_doubles && is_recorded) recordShift(*scene, request);
  co_return scene;
}

}  // namespace splatpack
