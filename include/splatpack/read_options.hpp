#pragma once

#include <optional>
#include <string>

#include "splatpack/write_options.hpp"

namespace splatpack {

/// How to read a file.
struct ReadOptions {
  /// The file's type. It is needed only for a .splat or a .ksplat whose name has another ending.
  std::optional<FileType> type{};
  /// The axes that the file really uses. Set this if the file does not follow the convention of its type.
  std::optional<std::string> source_axes{};
  /// Streamed SOG: the level to read. By default the finest, which is 0.
  std::optional<int> lod{};
  /// Streamed SOG: whether to read its environment too. Those splats come after the level's own.
  bool environment = true;
  /// PLY: true if the file stores plain sizes and opacities, and false if it stores the standard logarithms and logits.
  /// By default this is detected from the first rows.
  std::optional<bool> ply_values_are_linear{};
  /// A SOG is refused if it declares more than this many splats for each byte of its position image.
  uint64_t max_splats_per_byte = 100;
};

}  // namespace splatpack
