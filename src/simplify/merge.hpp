#pragma once

#include <span>

#include "simplify/merge_plan.hpp"

namespace splatpack::simplifier {

/// A cell after some of its merges.
struct MergedCell {
  SplatTable splats;
  /// For each splat of the cell, the one that it became.
  Buffer<uint32_t> owners;
  /// For each new splat, the member that had the most weight in it.
  Buffer<uint32_t> heaviest;
};

/// Makes the merges, which are the first of a `MergePlanner`'s. Each new splat has the mean, covariance, colour and SH
/// of its members, and at most `max_opacity`. It is wider where it must be to keep a surface opaque. A splat that is
/// merged with none keeps its bits, and flat splats give flat ones.
Status mergeSplats(const SplatTable& splats, std::span<const float> exposure, std::span<const Merge> merges, float unit,
                   float max_opacity, MergedCell& merged);

}  // namespace splatpack::simplifier
