#pragma once

#include "raster/table.hpp"

/// The simplifier is built on the rasteriser, and speaks in its terms.
namespace splatpack::simplifier {
using namespace raster;
}
