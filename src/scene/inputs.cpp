#include "scene/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/unicode.hpp"
#include "scene/comments.hpp"

namespace splatpack {
namespace {

/// The PLY definition has neither 64-bit integers nor halves.
ScalarType writtenType(ScalarType type) {
  if (type == ScalarType::kF16) return ScalarType::kF32;
  return sizeOf(type) == sizeof(double) ? ScalarType::kF64 : type;
}

/// Returns the median position and the median size of a batch's visible splats.
std::optional<Anchor> anchorOf(Batch& batch) {
  std::array<std::vector<double>, 4> values;
  for (const EditBlock& block : batch.blocks()) {
    for (size_t i = 0; i < block.count; ++i) {
      if (block.opacity[i] <= kFaintestOpacity) continue;
      for (size_t axis = 0; axis < 3; ++axis) values[axis].push_back(block.exact_position[axis][i]);
      values[3].push_back(std::max({block.log_scale[0][i], block.log_scale[1][i], block.log_scale[2][i]}));
    }
  }
  if (values[0].empty()) return std::nullopt;
  const size_t middle = values[0].size() / 2;
  for (std::vector<double>& list : values)
    std::ranges::nth_element(list, list.begin() + static_cast<ptrdiff_t>(middle));
  return Anchor{{values[0][middle], values[1][middle], values[2][middle]}, std::exp(values[3][middle])};
}

}  // namespace

class Inputs::InputSource final : public Source {
 public:
  InputSource(Inputs& inputs, Entry& entry, const BatchFormat& format)
      : inputs_(inputs), entry_(entry), format_(format) {
    axes = entry.info.traits.axes;
    max_count = entry.info.count;
    inputs_.splats_to_read_ += max_count;
  }

  std::optional<uint64_t> count() const override { return max_count; }
  bool canRepeat() const override { return entry_.info.can_reopen; }
  bool isInMemory() const override { return entry_.info.is_in_memory; }

  void expectSecondPass() override {
    inputs_.splats_to_read_ += max_count;
    inputs_.context_.host.expectSecondPass();
  }

  Task<> start() override {
    if (entry_.reader) co_return;
    entry_.reader = co_await inputs_.context_.host.open(entry_.number, entry_.level, 1);
    const InputInfo& info = entry_.reader->info();
    if (info.count == entry_.info.count && info.sh_degree == entry_.info.sh_degree) co_return;
    Error changed = makeError(code::kReadFailed, "The file changed while it was read.");
    changed.file = info.name;
    co_await fail(std::move(changed));
  }

  /// Reads the first batch early, to find where the scene lies.
  Task<> findAnchor() {
    auto first = std::make_unique<Batch>();
    co_await first->open(format_.sh_degree, format_.columns.size());
    while (first->count() == 0) co_await next(*first);
    anchor = anchorOf(*first);
    read_ahead_ = std::move(first);
  }

  Task<bool> next(Batch& batch) override {
    if (read_ahead_) {
      batch.swapSplats(*std::exchange(read_ahead_, nullptr));
      co_return true;
    }
    const bool has_more = co_await entry_.reader->next(format_, batch);
    if (has_more) {
      inputs_.splats_read_ += batch.count();
      inputs_.progress_.set(inputs_.splats_read_, inputs_.splats_to_read_);
    } else {
      inputs_.has_normals_ = inputs_.has_normals_ || entry_.reader->hasNormals();
      entry_.reader.reset();
    }
    co_return has_more;
  }

 private:
  Inputs& inputs_;
  Entry& entry_;
  const BatchFormat& format_;
  std::unique_ptr<Batch> read_ahead_;
};

Task<SourcePtr> Inputs::source(size_t index, const BatchFormat& format) {
  auto source = std::make_unique<InputSource>(*this, entries_[index], format);
  if (info(index).has_double_positions && info(index).count > 0) co_await source->findAnchor();
  co_return source;
}

Task<> Inputs::open(size_t number, LevelChoice level) {
  std::unique_ptr<Reader> reader = co_await context_.host.open(number, level, 0);
  entries_.push_back({number, level, reader->info(), std::move(reader)});
}

Traits Inputs::mergeTraits() const {
  Traits merged = info(0).traits;
  std::set<std::string> comments(merged.comments.begin(), merged.comments.end());
  bool differ_in_extras = false;
  bool are_all_flat = true;
  for (const Entry& entry : entries_) {
    const Traits& own = entry.info.traits;
    merged.linear_color &= own.linear_color;
    merged.antialiased &= own.antialiased;
    if (merged.extras.empty()) merged.extras = own.extras;
    differ_in_extras |= !own.extras.empty() && own.extras != merged.extras;
    are_all_flat &= std::ranges::any_of(own.comments, saysFlat);
    for (const std::string& comment : own.comments) {
      if (comments.insert(comment).second) merged.comments.push_back(comment);
    }
  }
  if (!are_all_flat) std::erase_if(merged.comments, saysFlat);
  if (differ_in_extras) {
    context_.warn(code::kDataDropped,
                  "The merged scenes have different extras. Only those of the first scene that has any were kept.");
  }
  return merged;
}

std::vector<ExtraColumn> Inputs::mergeColumns() const {
  std::vector<ExtraColumn> columns;
  for (const Entry& entry : entries_) {
    for (const auto& [name, type] : entry.info.columns) {
      const auto known = std::ranges::find(columns, name, &ExtraColumn::name);
      if (known == columns.end()) {
        columns.push_back({name, writtenType(type)});
      } else if (known->type != writtenType(type)) {
        known->type = ScalarType::kF64;
      }
    }
  }
  return columns;
}

void Inputs::warnOfChangedColumns(std::span<const ExtraColumn> columns) const {
  std::vector<std::string> partial;
  std::vector<std::string> rounded;
  for (const ExtraColumn& column : columns) {
    bool is_partial = false;
    bool is_rounded = false;
    for (const Entry& entry : entries_) {
      const auto own = std::ranges::find(entry.info.columns, column.name, &ExtraColumn::name);
      const ScalarType type = own == entry.info.columns.end() ? ScalarType::kNone : own->type;
      is_partial |= type == ScalarType::kNone;
      is_rounded |= type == ScalarType::kI64 || type == ScalarType::kU64;
    }
    if (is_partial) partial.push_back(column.name);
    if (is_rounded) rounded.push_back(column.name);
  }
  if (!partial.empty()) {
    context_.warn(code::kPrecisionLost, "Not every input has the columns ", listNames(partial),
                  ". Splats from the other inputs get zeros in those columns.");
  }
  if (!rounded.empty()) {
    context_.warn(code::kPrecisionLost, "The 64-bit integers of ", listNames(rounded),
                  " are written as doubles, which round those past 2^53.");
  }
}

void Inputs::warnOfLeftBehind() const {
  for (const Entry& entry : entries_) {
    const InputInfo& info = entry.info;
    const auto warn = [&](Error warning) {
      warning.file = info.name;
      context_.host.warn(warning);
    };
    if (info.has_meshes) {
      warn({code::kUnsupportedFeature, "/meshes", "Only the splats are written, not the meshes beside them."});
    }
    if (!info.other_gltf_parts.empty()) {
      warn(makeError(code::kDataDropped, "Only the splats of the glTF are written, not its ",
                     listNames(info.other_gltf_parts), "."));
    }
    if (info.level_counts.size() > 1 && !info.chosen_level) {
      warn(withHint(makeError(code::kDataDropped, "Only the finest of the input's ", info.level_counts.size(),
                              " levels of detail is written."),
                    "lod",
                    "Choose one with lod. A streamed SOG keeps all, if this is its one input and can be read again."));
    }
    if (!info.other_elements.empty()) {
      warn(makeError(code::kDataDropped, "Only the splats of the PLY are written, not its elements ",
                     listNames(info.other_elements), "."));
    }
    if (!info.unusable_columns.empty()) {
      warn(makeError(code::kDataDropped, "The columns ", listNames(info.unusable_columns),
                     " cannot be converted, and were dropped."));
    }
  }
}

}  // namespace splatpack
