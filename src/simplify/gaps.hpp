#pragma once

#include <span>

#include "raster/table.hpp"
#include "simplify/common.hpp"

namespace splatpack::simplifier {

/// What `closeGaps` must know of a merged splat's members.
struct Coverage {
  /// The members' optical depth at the splat's centre, if it were spread as the splat is. The light that passed them
  /// all is about `exp(-depth)`, with the depths of neighbouring splats added up.
  float optical_depth;
  /// Whether the splat is a disc in its first two axes, with more optical depth than its opacity can give.
  bool may_grow;
};

/// Widens merged splats within their own planes, until a surface that was opaque is opaque again.
///
/// An opacity of 1 stops all light only at a Gaussian's centre, so merged splats on a surface that is one splat thick
/// leave gaps between them. This measures the light that crosses the surface at the centres of the `original` splats,
/// and grows the splats beside each gap. Nothing grows where other splats close the gap, where the surface was
/// translucent, or for the sake of its outline. Of the splats round a gap, those of its colour grow most.
Status closeGaps(const SplatTable& original, std::span<const uint32_t> owners, std::span<const Coverage> coverage,
                 SplatTable& merged);

}  // namespace splatpack::simplifier
