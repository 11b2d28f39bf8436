#pragma once

#include <span>

#include "raster/table.hpp"
#include "simplify/names.hpp"

namespace splatpack::simplifier {

/// How well each splat of a cell can be seen, up to 1: the light that reaches its centre in small pictures from all
/// round. A capture has many splats under its surfaces, whose shapes and colours hardly matter.
Status measureExposure(const SplatTable& splats, bool antialiased, std::span<float> exposure);

}  // namespace splatpack::simplifier
