#pragma once

#include <span>

#include "raster/table.hpp"
#include "simplify/common.hpp"
#include "simplify/viewpoints.hpp"
#include "splatpack/steps.hpp"

namespace splatpack::simplifier {

/// How well each splat of a cell can be seen: the share of it that shows in small pictures from all round. A capture
/// has many splats under its surfaces, whose shapes and colours hardly matter. In a place the pictures start at the
/// viewpoints, and the share is weighted by nearness to those. `unit` is the cell's.
Status measureExposure(const SplatTable& splats, const Viewpoints& viewpoints, float unit, bool antialiased,
                       Quality quality, std::span<float> exposure);

}  // namespace splatpack::simplifier
