#pragma once

#include "formats/sog/parts.hpp"

namespace splatpack::sog {

/// Writes the pieces and the branches of a published site into `scene/`, and then a `scene.json` with no settings.
Task<> writeSite(Writing& writing, const LevelTree& tree, Progress progress);

/// How many splats a scene is simplified to, so that its site can fit in `max_bytes`.
uint64_t affordableSiteSplats(uint64_t max_bytes);

}  // namespace splatpack::sog
