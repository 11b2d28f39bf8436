#pragma once

#include "splat/block.hpp"

namespace splatpack {

/// A block that is being edited. It adds the optional per-splat data that must stay with the splats through edits.
struct EditBlock : Block {
  /// Whether `sanitize` would leave it as it is.
  bool is_sanitized = false;

  /// The centres in double precision, from a file or from a transform. `position` holds the same values rounded to f32.
  std::array<std::array<double, kBlockSplats>, 3> exact_position;
  bool has_exact_position = false;
  /// Whether the file stored the centres as doubles. If so, `position` may be too coarse to tell splats apart.
  bool has_double_positions = false;

  /// Linear scales, kept for splats that came from float arrays. Converting to logarithms and back would round them.
  Columns<3> scale;
  bool has_scale = false;

  /// A row for each splat, with a value for each extra column of a PLY.
  Buffer<double> extra;
  size_t extra_count = 0;

  double* extraRow(size_t splat) { return extra.data() + splat * extra_count; }
  const double* extraRow(size_t splat) const { return extra.data() + splat * extra_count; }

  /// Fills `exact_position` from `position`, unless it is there already.
  void widenPositions();
  /// Keeps only the splats whose indices are in `kept`, which must be in increasing order.
  void keepOnly(std::span<const uint8_t> kept);
  /// Pads SH with zeros up to `degree`, which must be the degree that was passed to `setShDegree`.
  void padSh(int degree);
};

}  // namespace splatpack
