#include "formats/sog/parts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace splatpack::sog {
namespace {

/// What version 2 holds.
constexpr uint64_t kMaxDefaultEntries = 65536;

/// Merging has changed a coarser level by more than rounding then does, so each halving of the splats aims lower.
double psnrOf(const LevelTree& tree, size_t level) {
  constexpr double kFinestPsnr = 42;
  constexpr double kLowestPsnr = 35;
  constexpr double kPsnrPerHalving = 2.5;
  const auto count_of = [&](size_t index) { return static_cast<double>(tree.countAt(index)); };
  // The estimate assumes that splats are about as large as pixels. Those of a small scene are seen larger, so their
  // errors show more, and more precision costs it only a few kilobytes.
  constexpr double kSmallScene = 65536;
  const double bonus = std::clamp(2.5 * std::log2(kSmallScene / count_of(0)), 0.0, 7.5);
  return bonus + std::max(kLowestPsnr, kFinestPsnr - kPsnrPerHalving * std::log2(count_of(0) / count_of(level)));
}

Task<Blobs> makeArguments(Writing& writing, const LevelTree& tree, const Part& part, std::optional<double> psnr) {
  Extents extents;
  std::vector<uint32_t> runs;
  const auto add_run = [&](const Extents& run) {
    extents.insert(extents.end(), run.begin(), run.end());
    runs.push_back(static_cast<uint32_t>(countIn(run)));
  };
  if (part.isEnvironment()) add_run(tree.environment);
  for (const size_t leaf : part.leaves) add_run(tree.levels[part.level][leaf]);

  Context& context = writing.context;
  const RowLayout& layout = tree.store.layout();
  const Traits& traits = writing.scene.traits;
  const bool is_site = writing.options.is_site;
  Blobs arguments = co_await context.message(PartArguments{layout.sh_degree,
                                                           settingsFor(writing, part.count, is_site),
                                                           psnr,
                                                           {traits.antialiased, traits.linear_color},
                                                           is_site});
  co_await context.append(arguments, asBytes(std::span(runs)));
  // Comments and extras stand in the index alone.
  const std::string members = modelMember(traits);
  co_await context.append(arguments, asBytes(members));
  moveAll(co_await tree.store.copyPages(extents, layout), arguments);
  co_return arguments;
}

}  // namespace

int versionFor(const Writing& writing) {
  const std::optional<MergeOptions>& merging = writing.options.make_levels;
  const float peak = std::max(writing.scene.peakOpacity(), merging ? merging->max_opacity : 0);
  return writing.options.version.value_or(peak > 1 + kFaintestOpacity ? 3 : 2);
}

SogSettings settingsFor(const Writing& writing, uint64_t count, bool is_bundle) {
  const WriteOptions& options = writing.options;
  const bool keeps_palette = writing.scene.inputs.info(0).type == FileType::kSog && !options.make_levels;
  return {.version = versionFor(writing),
          .palette_size = options.palette_size.value_or(std::min(std::bit_floor(count), kMaxDefaultEntries)),
          .is_bundle = is_bundle,
          .deflates_meta = options.is_site,
          .is_palette_sized_by_error = !options.palette_size && !options.full_precision && !keeps_palette,
          .keeps_palette = keeps_palette,
          .has_full_codebooks = options.full_precision || keeps_palette};
}

std::vector<std::vector<uint64_t>> countLeaves(const LevelTree& tree) {
  std::vector<std::vector<uint64_t>> counts;
  for (const std::vector<Extents>& level : tree.levels) {
    std::ranges::transform(level, std::back_inserter(counts.emplace_back()), countIn);
  }
  return counts;
}

Task<> encodeParts(Writing& writing, const LevelTree& tree, std::vector<Part> parts, double decibels_less,
                   PartWriter write, Progress progress) {
  if (!tree.environment.empty()) parts.push_back({.name = "env", .count = countIn(tree.environment)});
  std::vector<std::optional<double>> psnrs(tree.levels.size());
  if (writing.options.make_levels && !writing.options.full_precision) {
    for (size_t level = 0; level < psnrs.size(); ++level) psnrs[level] = psnrOf(tree, level) - decibels_less;
  }
  const auto start = [&](size_t index) {
    const Part& part = parts[index];
    return writing.context.run("convert.encodePart", progress.part(part.count, tree.store.count()),
                               [&] { return makeArguments(writing, tree, part, psnrs[part.level]); });
  };
  const auto finish = [&](size_t index, Blobs results) -> Task<> {
    const PartLosses losses = co_await takeValue<PartLosses>(results);
    writing.encoder.drift().add(losses.drift);
    for (size_t i = 0; i < Clamps::kAttributeCount; ++i) writing.encoder.clamps().counts[i] += losses.clamps.counts[i];
    Buffer<Bounds> bounds;
    co_await readAll(takeFirst(results, 1), bounds);
    co_await write(parts[index], bounds.span().first(parts[index].leaves.size()), std::move(results));
  };
  co_await writing.context.forEach(parts.size(), start, finish);
}

}  // namespace splatpack::sog
