#pragma once

#include "raster/table.hpp"

/// The simplifier is built on the rasteriser, and speaks in its terms.
namespace splatpack::simplifier {
using namespace raster;

/// Three consecutive fields of one splat.
inline std::array<float, 3> vectorAt(const SplatTable& splats, size_t splat, size_t first) {
  return {splats.at(splat, first), splats.at(splat, first + 1), splats.at(splat, first + 2)};
}

}  // namespace splatpack::simplifier
