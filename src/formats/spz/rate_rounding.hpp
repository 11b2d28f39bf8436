#pragma once

#include <optional>

#include "rate/sensitivity.hpp"
#include "splat/drift.hpp"

namespace splatpack::spz {

/// Fills `rounded` with the splats that `ids` names, in spatial order. Each value is one that SPZ holds exactly, on a
/// grid that is as coarse as its sensitivity allows. Unless `sh_degree` is given, the degree is lowered where that is
/// worth the bytes. `drift` gets the moves to the format's own grid.
Status roundSplats(const rate::WeighedSplats& weighed, std::span<const uint32_t> ids, float price,
                   std::optional<int> sh_degree, raster::SplatTable& rounded, Drift& drift);

}  // namespace splatpack::spz
