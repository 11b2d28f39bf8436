#include "formats/sog/parts.hpp"

#include <bit>

namespace splatpack::sog {
namespace {

/// What version 2 holds.
constexpr uint64_t kMaxDefaultEntries = 65536;
/// Where levels are made, an entry for so many splats keeps the palette a small part of each file.
constexpr uint64_t kSplatsForEntry = 16;

Task<Blobs> makeArguments(Writing& writing, const LevelTree& tree, const Part& part, SogSettings settings) {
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
  Blobs arguments = co_await context.message(PartArguments{layout.sh_degree, settings});
  co_await context.append(arguments, asBytes(std::span(runs)));
  // Comments and extras stand in the index alone.
  const std::string members = modelMember(writing.scene.traits);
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

SogSettings settingsFor(const Writing& writing, uint64_t count, bool is_bundle, uint64_t min_entries) {
  const uint64_t entries = writing.options.make_levels
                               ? std::max(roundUp(count, kSplatsForEntry) / kSplatsForEntry, min_entries)
                               : std::bit_floor(count);
  return {versionFor(writing), writing.options.palette_size.value_or(std::min(entries, kMaxDefaultEntries)), is_bundle};
}

std::vector<std::vector<uint64_t>> countLeaves(const LevelTree& tree) {
  std::vector<std::vector<uint64_t>> counts;
  for (const std::vector<Extents>& level : tree.levels) {
    std::ranges::transform(level, std::back_inserter(counts.emplace_back()), countIn);
  }
  return counts;
}

Task<> encodeParts(Writing& writing, const LevelTree& tree, std::vector<Part> parts, PartHandler handler,
                   Progress progress) {
  if (!tree.environment.empty()) parts.push_back({.name = "env", .count = countIn(tree.environment)});
  const auto start = [&](size_t index) {
    const Part& part = parts[index];
    return writing.context.run("convert.encodePart", progress.part(part.count, tree.store.count()),
                               [&] { return makeArguments(writing, tree, part, handler.settings(part)); });
  };
  const auto finish = [&](size_t index, Blobs results) -> Task<> {
    const PartLosses losses = co_await takeValue<PartLosses>(results);
    // A coarser level that is rounded on purpose has lost nothing that the user gave.
    if (parts[index].level == 0 || !writing.options.is_site) writing.encoder.drift().add(losses.drift);
    for (size_t i = 0; i < Clamps::kAttributeCount; ++i) writing.encoder.clamps().counts[i] += losses.clamps.counts[i];
    Buffer<Bounds> bounds;
    co_await readAll(takeFirst(results, 1), bounds);
    co_await handler.write(parts[index], bounds.span().first(parts[index].leaves.size()), std::move(results));
  };
  co_await writing.context.forEach(parts.size(), start, finish);
}

}  // namespace splatpack::sog
