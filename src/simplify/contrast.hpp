#pragma once

#include <span>

#include "simplify/common.hpp"

namespace splatpack::simplifier {

/// For each splat of a cell, the mean squared difference between its colour, with SH, and what lies behind it in small
/// pictures from all round. A splat on others of its own colour can change its shape unseen, and a highlight cannot.
Status measureContrast(const SplatTable& splats, bool antialiased, std::span<float> contrast);

}  // namespace splatpack::simplifier
