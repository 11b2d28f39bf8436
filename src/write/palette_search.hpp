#pragma once

#include "scene/context.hpp"
#include "write/palette.hpp"

namespace splatpack {

struct PaletteGoal {
  size_t max_entries = 1;
  /// There are fewer entries if those bring the weighted mean of the squared distance between a splat's SH and its
  /// entry under this.
  double max_error = 0;
  /// Of Lloyd's method.
  int rounds = 3;
};

/// Takes an open palette through the steps that palette.hpp lists, as far as `dropUnused`. The searches are tasks, and
/// what they give does not depend on how many run at once.
Task<> searchPalette(Context& context, Palette& palette, PaletteGoal goal, Progress progress);

/// Arguments: a `SearchArguments`, vectors, and their weights. Results: whether the centres are exact, the first
/// centres, and the label of each vector.
Task<Blobs> seedPaletteTask(Context& context, Blobs arguments, Progress progress);

/// Arguments: a `SearchArguments`, the centres, and then blobs of labels and of their vectors by turns. Results: the
/// same labels, each changed if a nearer centre is found.
Task<Blobs> improveLabelsTask(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack
