#pragma once

#include <optional>
#include <string>

#include "splatpack/write_options.hpp"

namespace splatpack {

/// How to read a file.
struct ReadOptions {
  /// Needed only for a .splat or a .ksplat that has another name.
  std::optional<FileType> type{};
  /// The axes that the file really has, when its type's convention is wrong for it.
  std::optional<std::string> source_axes{};
  /// Streamed SOG: the level to read. By default the finest, which is 0.
  std::optional<int> lod{};
  /// Streamed SOG: whether its environment follows the level's splats.
  bool environment = true;
  /// PLY: that its exporter stored sizes and opacities themselves, in place of their logarithms and logits.
  bool ply_values_are_linear = false;
};

}  // namespace splatpack
