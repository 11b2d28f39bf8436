#include "ops/edits.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/unicode.hpp"
#include "edit/stages.hpp"

namespace splatpack {
namespace {

using stages::Keep;
using stages::Measure;
using stages::Stage;

constexpr double kEndless = std::numeric_limits<double>::infinity();

Keep keepOf(bool invert) { return invert ? Keep::kFailing : Keep::kPassing; }

/// `p' = scale·rotation·p + shift`.
struct Similarity {
  Matrix3 rotation = kIdentity;
  double scale = 1;
  Point3 shift{};

  Point3 applyTo(const Point3& point) const {
    Point3 moved = multiply(rotation, point);
    for (size_t axis = 0; axis < 3; ++axis) moved[axis] = scale * moved[axis] + shift[axis];
    return moved;
  }

  void append(const Similarity& next) {
    *this = {multiply(next.rotation, rotation), scale * next.scale, next.applyTo(shift)};
  }
};

/// Returns the shift that brings a scene near the origin, in round numbers. It is zero if floats already place the
/// splats to within a small fraction of their size.
Point3 shiftFor(const Anchor& anchor) {
  constexpr double kMaxSizesFromOrigin = 1 << 18;
  const auto [x, y, z] = anchor.centre;
  const double distance = std::max({std::abs(x), std::abs(y), std::abs(z)});
  if (!std::isfinite(distance) || !(anchor.splat_size > 0) || distance <= kMaxSizesFromOrigin * anchor.splat_size)
    return {};
  const double unit = std::pow(10.0, std::ceil(std::log10(anchor.splat_size)) + 2);
  // Adding zero turns -0 into 0.
  const auto rounded = [&](double value) { return std::round(value / unit) * unit + 0.0; };
  return {rounded(x), rounded(y), rounded(z)};
}

/// Where a named column is stored in a block, and how to convert a filter's limit to the stored units.
struct ColumnPlace {
  Measure measure;
  size_t component = 0;
  double (*to_stored)(double) = [](double limit) { return limit; };
};

std::optional<ColumnPlace> findColumn(const std::string& name, const BatchFormat& format) {
  for (size_t i = 0; i < format.columns.size(); ++i) {
    if (format.columns[i].name != name) continue;
    if (format.columns[i].type != ScalarType::kF32) return ColumnPlace{Measure::kExtra, i};
    return ColumnPlace{Measure::kExtra, i, [](double limit) -> double { return static_cast<float>(limit); }};
  }
  if (name == "size") return ColumnPlace{Measure::kSize};
  if (name == "opacity") return ColumnPlace{Measure::kOpacity};
  constexpr const char* kChannels[] = {"red", "green", "blue"};
  for (size_t i = 0; i < 3; ++i) {
    if (name == kChannels[i]) return ColumnPlace{Measure::kColor, i};
    if (name == text({"scale_", i})) return ColumnPlace{Measure::kLogScale, i};
    if (name == text({"f_dc_", i})) {
      return ColumnPlace{Measure::kColor, i, [](double dc) { return 0.5 + 0.28209479177387814 * dc; }};
    }
  }
  for (size_t i = 0; i < 4; ++i) {
    // A PLY has w first, and a block has it last.
    if (name == text({"rot_", i})) return ColumnPlace{Measure::kRotation, (i + 3) % 4};
  }
  for (size_t i = 0; i < shValues(format.sh_degree); ++i) {
    if (name == text({"f_rest_", i})) return ColumnPlace{Measure::kSh, i};
  }
  return std::nullopt;
}

Error missingColumn(const std::string& name, const BatchFormat& format) {
  std::string names = "x, y, z, size, opacity, red, green, blue, scale_0 to 2, rot_0 to 3, f_dc_0 to 2";
  if (format.sh_degree > 0) names += text({", f_rest_0 to ", shValues(format.sh_degree) - 1});
  for (const ExtraColumn& column : format.columns) names += ", " + quoteName(column.name);
  return makeError(code::kMissingProperty, "The scene has no column ", quoteName(name), " to filter by. It has ", names,
                   ".");
}

/// Converts steps to stages. Consecutive transforms are combined into one.
class StageList {
 public:
  StageList(const Source& source, const BatchFormat& format, uint64_t skip)
      : format_(format), from_upright_(transposed(uprightMatrix(source.axes))), max_count_(source.max_count - skip) {
    anchor = source.anchor;
    if (skip > 0) stages.push_back(stages::skip(skip));
    if (source.shift != Point3{}) stages.push_back(stages::unshift(source.shift));
  }

  std::vector<Stage> stages;
  bool selects = false;
  std::optional<Anchor> anchor;
  Point3 shift{};
  /// The error of the first step that was refused.
  std::optional<Error> error;

  void add(const step::Transform& step) {
    const Matrix3& to_own = spaceOf(step.upright);
    const Matrix3 rotation = multiply(to_own, multiply(rotationMatrix(step.rotate), transposed(to_own)));
    pending_.append({rotation, step.scale, multiply(to_own, step.translate)});
  }

  void add(const step::Select& step) {
    const auto last_byte = std::find_if(step.bits.rbegin(), step.bits.rend(), [](uint8_t byte) { return byte != 0; });
    if (last_byte != step.bits.rend()) {
      const uint64_t last = uint64_t{8} * (step.bits.rend() - last_byte - 1) + std::bit_width(*last_byte) - 1;
      const char* option = step.invert ? "drop" : "keep";
      const Error beyond =
          makeError(code::kInvalidOption, option, " names splat ", last, ", and the scene has ", max_count_, ".");
      if (last >= max_count_) refuse(withHint(beyond, option, ""));
    }
    addSelection(stages::listed(step.bits, keepOf(step.invert)));
  }

  void add(const step::Crop& step) {
    Point3 min = multiply(spaceOf(step.upright), step.min);
    Point3 max = multiply(spaceOf(step.upright), step.max);
    for (size_t axis = 0; axis < 3; ++axis) {
      if (min[axis] > max[axis]) std::swap(min[axis], max[axis]);
    }
    addSelection(stages::box(min, max, keepOf(step.invert)));
  }

  void add(const step::CropSphere& step) {
    addSelection(stages::sphere(multiply(spaceOf(step.upright), step.center), step.radius, keepOf(step.invert)));
  }

  void add(const step::Filter& step) {
    // A range of one coordinate is handled as a box, because a box supports upright coordinates.
    if (step.column == "x" || step.column == "y" || step.column == "z") {
      step::Crop box{{-kEndless, -kEndless, -kEndless}, {kEndless, kEndless, kEndless}, step.invert, step.upright};
      box.min[step.column[0] - 'x'] = step.min;
      box.max[step.column[0] - 'x'] = step.max;
      return add(box);
    }
    const std::optional<ColumnPlace> place = findColumn(step.column, format_);
    if (!place) return refuse(missingColumn(step.column, format_));
    addSelection(stages::range(place->measure, place->component, place->to_stored(step.min), place->to_stored(step.max),
                               keepOf(step.invert)));
  }

  void add(const step::DropInvisible& step) {
    // The reader has already given invalid splats an opacity of zero, so even a minimum of zero must drop those.
    addSelection(stages::visible(std::max(step.min_opacity, std::numeric_limits<float>::min())));
  }

  // These steps never get here, because each is implemented as a source of its own.
  void add(const step::Straighten& /*step*/) { std::abort(); }
  void add(const step::DropFloaters& /*step*/) { std::abort(); }
  void add(const step::Simplify& /*step*/) { std::abort(); }

  void finish(const Matrix3& change_of_axes, const FinalEdits& final_edits) {
    pending_.append({change_of_axes});
    addPendingMove();
    if (final_edits.shifts && anchor) shift = final_edits.shift.value_or(shiftFor(*anchor));
    if (shift != Point3{}) stages.push_back(stages::move(kIdentity, 1, {-shift[0], -shift[1], -shift[2]}));
  }

 private:
  const Matrix3& spaceOf(bool upright) const { return upright ? from_upright_ : kIdentity; }

  void refuse(Error cause) {
    if (!error) error = std::move(cause);
  }

  void addSelection(Stage stage) {
    addPendingMove();
    stages.push_back(std::move(stage));
    selects = true;
  }

  void addPendingMove() {
    const Similarity move = std::exchange(pending_, {});
    const Matrix3& rotation = move.rotation;
    if (rotation == kIdentity && move.scale == 1 && move.shift == Point3{}) return;
    if (anchor) anchor = Anchor{move.applyTo(anchor->centre), move.scale * anchor->splat_size};
    if (rotation != kIdentity && format_.sh_degree > kMaxRotatedShDegree) {
      refuse(cannotRotateSh());
    }
    stages.push_back(stages::move(rotation, move.scale, move.shift));
  }

  const BatchFormat& format_;
  Matrix3 from_upright_;
  uint64_t max_count_;
  Similarity pending_;
};

class EditedSource final : public Source {
 public:
  EditedSource(SourcePtr source, StageList list, const std::string& to, uint64_t skip)
      : source_(std::move(source)), unused_stages_(std::move(list.stages)), selects_(list.selects), skip_(skip) {
    axes = to;
    anchor = list.anchor;
    shift = list.shift;
    max_count = source_->max_count - skip;
  }

  std::optional<uint64_t> count() const override {
    if (selects_ || !source_->count()) return std::nullopt;
    return *source_->count() - skip_;
  }
  bool canRepeat() const override { return source_->canRepeat(); }
  bool isInMemory() const override { return source_->isInMemory(); }
  void expectSecondPass() override { source_->expectSecondPass(); }

  Task<> start() override {
    stages_ = unused_stages_;
    return source_->start();
  }

  Task<bool> next(Batch& batch) override {
    const bool has_more = co_await source_->next(batch);
    for (EditBlock& block : batch.blocks().first(has_more ? batch.blocks().size() : 0)) {
      for (Stage& stage : stages_) stage(block);
    }
    co_return has_more;
  }

 private:
  SourcePtr source_;
  /// Some stages count the splats that pass them, so each pass takes a copy of these.
  std::vector<Stage> unused_stages_;
  std::vector<Stage> stages_;
  bool selects_;
  uint64_t skip_;
};

}  // namespace

Error cannotRotateSh() {
  return withHint(makeError(code::kUnsupportedFeature, "SH above degree ", kMaxRotatedShDegree, " cannot be rotated."),
                  "maxShDegree", "Lower it with maxShDegree.");
}

Expected<SourcePtr> edited(SourcePtr source, std::span<const Step> steps, const FinalEdits& final_edits,
                           const BatchFormat& format, uint64_t skip) {
  StageList list(*source, format, skip);
  for (const Step& step : steps) std::visit([&](const auto& one) { list.add(one); }, step);
  if (final_edits.encodes_srgb) list.stages.push_back(stages::encodeSrgb());
  // A glTF's axes are drawn unchanged. Converting by the letters alone would make it face the opposite way from every
  // other type.
  const Matrix3 keeping_picture = multiply(transposed(uprightMatrix(final_edits.axes)), uprightMatrix(source->axes));
  list.finish(final_edits.keeps_picture ? keeping_picture : axesMatrix(source->axes, final_edits.axes), final_edits);
  if (list.error) return *list.error;
  return SourcePtr(std::make_unique<EditedSource>(std::move(source), std::move(list), final_edits.axes, skip));
}

}  // namespace splatpack
