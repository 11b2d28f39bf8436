#pragma once

#include "scene/context.hpp"
#include "write/palette.hpp"

namespace splatpack {

/// Takes an open palette of `count` splats through the steps that palette.hpp lists, as far as `dropUnused`. The
/// searches are tasks, and what they give does not depend on how many run at once.
Task<> searchPalette(Context& context, Palette& palette, size_t count, size_t max_entries, Progress progress);

/// Arguments: a `SearchArguments`, and vectors. Results: the first centres, and the label of each vector.
Task<Blobs> seedPaletteTask(Context& context, Blobs arguments, Progress progress);

/// Arguments: a `SearchArguments`, the centres, and then blobs of labels and of their vectors by turns. Results: the
/// same labels, each changed if a nearer centre is found.
Task<Blobs> improveLabelsTask(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack
