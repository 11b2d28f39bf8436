#include "splat/clamp_error.hpp"

#include <algorithm>
#include <cmath>

#include "core/bytes.hpp"

namespace splatpack {
namespace {

/// The sum over a splat's channels of the mean squared change. The basis is orthonormal on a sphere of area 4π.
float squaredShError(const Block& block, size_t splat, float max_sh) {
  float sum = 0;
  for (size_t i = 0; i < shValues(block.sh_degree); ++i) {
    const float excess = std::max(std::fabs(load<float>(block.shRow(splat) + i * sizeof(float))) - max_sh, 0.0F);
    sum += excess * excess;
  }
  return sum * kShC0 * kShC0;
}

float sumOfLanes(Float4 a) { return (a.lane<0>() + a.lane<1>()) + (a.lane<2>() + a.lane<3>()); }

}  // namespace

void ClampError::add(const Block& block) {
  // Renderers draw a negative colour as black, unless SH adds to it.
  const Float4 darkest = block.sh_degree == 0 ? 0.0F : -kInfinity;
  Float4 errors = 0.0F;
  Float4 opacities = 0.0F;
  for (size_t i = 0; i < block.count; i += 4) {
    float of_sh[4] = {};
    for (size_t splat = i; block.sh_degree > 0 && splat < std::min(i + 4, block.count); ++splat) {
      if (block.sh_peak[splat] > range_.max_sh) of_sh[splat - i] = squaredShError(block, splat, range_.max_sh);
    }
    Float4 squared = Float4::load(of_sh);
    for (const Float4 stored : block.color.load(i)) {
      const Float4 color = max(stored, darkest);
      const Float4 change = color - clamp(color, range_.min_color, range_.max_color);
      squared = squared + change * change;
    }
    const Int4 is_visible = block.isVisible(i);
    const Float4 opacity = select(is_visible, min(block.opacity.load(i), 1.0F), 0.0F);
    errors = errors + select(is_visible, opacity * min(sqrt(squared / 3.0F), 1.0F), 0.0F);
    opacities = opacities + opacity;
  }
  error_sum_ += sumOfLanes(errors);
  opacity_sum_ += sumOfLanes(opacities);
}

}  // namespace splatpack
