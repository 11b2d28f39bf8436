#pragma once

#include "formats/sog/encode.hpp"
#include "formats/sog/index_writer.hpp"
#include "ops/levels.hpp"
#include "write/writing.hpp"

// What a streamed SOG and a published site share: a tree of levels, written as many SOGs.
namespace splatpack::sog {

/// More programs read version 2, so 3 is written only for opacities above 1. Ask once the scene has been read.
int versionFor(const Writing& writing);

/// What is seen at full detail gets a palette of at least this many entries, where levels are made.
inline constexpr uint64_t kMinFinestEntries = 8192;

/// The environment is seen at full detail too, but it is part of the first picture, and must stay small.
inline uint64_t minEntriesOf(const Part& part, uint64_t finest_entries = kMinFinestEntries) {
  constexpr uint64_t kMinEnvironmentEntries = 256;
  return part.isEnvironment() ? kMinEnvironmentEntries : part.level == 0 ? finest_entries : 0;
}

/// Where levels are made, a palette has at least `min_entries`.
SogSettings settingsFor(const Writing& writing, uint64_t count, bool is_bundle, uint64_t min_entries = 0);

/// By level, and then by leaf.
std::vector<std::vector<uint64_t>> countLeaves(const LevelTree& tree);

struct PartHandler {
  std::function<SogSettings(const Part& part)> settings;
  /// Gets each part in order, with the bounds of its leaves and what `encodeSog` gave.
  std::function<Task<>(const Part& part, std::span<const Bounds> bounds, Blobs files)> write;
};

/// Makes each SOG in a task of its own. If the tree has an environment, that follows as a part with no leaves.
Task<> encodeParts(Writing& writing, const LevelTree& tree, std::vector<Part> parts, PartHandler handler,
                   Progress progress);

}  // namespace splatpack::sog
