#pragma once

#include "formats/sog/parts.hpp"

namespace splatpack::sog {

/// Writes the pieces and the branches of a published site into `scene/`, and then a `scene.json` with no settings.
Task<> writeSite(Writing& writing, const LevelTree& tree, Progress progress);

}  // namespace splatpack::sog
