#pragma once

#include "splat/block.hpp"

namespace splatpack {

/// A block on its way through edits, with what follows its splats beside the columns that every block has.
struct EditBlock : Block {
  /// Whether `sanitize` would leave it as it is.
  bool is_sanitized = false;

  /// The centres that `position` is rounded from: a file's own doubles, or the result of a move.
  std::array<std::array<double, kBlockSplats>, 3> exact_position;
  bool has_exact_position = false;
  /// Whether they began as a file's doubles, so that `position` may not tell one splat's place from another's.
  bool has_double_positions = false;

  /// Linear scales, for splats that came from arrays and may return to them: a trip through logarithms would round
  /// them.
  Columns<3> scale;
  bool has_scale = false;

  /// A row for each splat, with a value for each extra column of a PLY.
  Buffer<double> extra;
  size_t extra_count = 0;

  double* extraRow(size_t splat) { return extra.data() + splat * extra_count; }
  const double* extraRow(size_t splat) const { return extra.data() + splat * extra_count; }

  /// Fills `exact_position` from `position`, unless it is there already.
  void widenPositions();
  /// Leaves only the splats `kept`, which rise.
  void keepOnly(std::span<const uint8_t> kept);
  /// Gives SH zeros up to `degree`, which is the one that `setShDegree` was given.
  void padSh(int degree);
};

}  // namespace splatpack
