#pragma once

#include <vector>

#include "rate/sensitivity.hpp"

// Sensitivities that need no survey. A scene is cut into cells, and each is drawn alone from all round, in pixels that
// are about as large as its splats. So every part counts as if a visitor had come as close as its detail allows.
namespace splatpack::rate {

/// How a scene is drawn.
struct Appearance {
  bool antialiased = false;
  bool linear_color = false;
};

/// Returns the ids of the splats in each cell. Splats that cannot be drawn are in none.
Result<std::vector<std::vector<uint32_t>>> listCells(const SplatTable& splats);

/// Fills the sensitivities of one cell's splats. Returns the pixels that they cover. Both are means over the views.
Result<double> weighCell(const SplatTable& cell, Appearance appearance, std::span<Sensitivity> out);

/// Adds the sensitivities of one cell, times `weight`, to those of the splats that `ids` names.
void addCell(std::span<const Sensitivity> cell, float weight, std::span<const uint32_t> ids,
             std::span<Sensitivity> scene);

/// Weighs every cell of a part of a scene that keeps all its splats. Returns the price at which rounding them gives
/// about this PSNR in close views.
Result<float> weighForPsnr(double psnr, Appearance appearance, WeighedSplats& weighed);

}  // namespace splatpack::rate
