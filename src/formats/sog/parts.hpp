#pragma once

#include "formats/sog/index_writer.hpp"
#include "formats/sog/tasks.hpp"
#include "ops/levels.hpp"
#include "write/writing.hpp"

// What a streamed SOG and a published site share: a tree of levels, written as many SOGs.
namespace splatpack::sog {

/// More programs read version 2, so 3 is written only for opacities above 1. Ask once the scene has been read.
int versionFor(const Writing& writing);

SogSettings settingsFor(const Writing& writing, uint64_t count, bool is_bundle);

/// By level, and then by leaf.
std::vector<std::vector<uint64_t>> countLeaves(const LevelTree& tree);

/// Gets each part in order, with the bounds of its leaves and what `packSog` gave.
using PartWriter = std::function<Task<>(const Part& part, std::span<const Bounds> bounds, Blobs files)>;

/// Makes each SOG in a task of its own. If the tree has an environment, that follows as a part with no leaves. Where
/// levels were made, the parts are rounded by rate control, to `decibels_less` under the default PSNR of their level.
Task<> encodeParts(Writing& writing, const LevelTree& tree, std::vector<Part> parts, double decibels_less,
                   PartWriter write, Progress progress);

}  // namespace splatpack::sog
