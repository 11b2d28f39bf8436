#pragma once

#include "scene/row_store.hpp"
#include "survey/up.hpp"

namespace splatpack {

struct AntialiasingArguments {
  RowLayout layout;
  std::array<char, 3> axes{};
  survey::OtherAxes other_axes{};
};

/// What one splat's scales and opacity are multiplied by.
struct SplatFactors {
  std::array<float, 3> scale;
  float opacity;
};

/// A task of the `picture` module. It looks for the least change that makes an antialiased scene, drawn without
/// antialiasing, score 35 dB against itself in the default views of a comparison.
///
/// Arguments: `AntialiasingArguments`, then pages of rows. Results: whether it found one, as a `bool`; then the
/// `SplatFactors` of each splat, unless it found none or the scene needs no change.
Task<Blobs> removeAntialiasing(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack
