#include "formats/glb/writer.hpp"

#include "splat/rows.hpp"

namespace splatpack::glb {
namespace {

Float4 srgbToLinear(Float4 c) { return select(c <= 0.04045F, c / 12.92F, exp(log((c + 0.055F) / 1.055F) * 2.4F)); }

}  // namespace

size_t writeRows(const Block& block, bool is_linear, Clamps& clamps, uint8_t* out) {
  constexpr size_t kShOffset = 15 * sizeof(float);
  const size_t coefficients = shCoefficients(block.sh_degree);
  const size_t stride = kShOffset + 3 * coefficients * sizeof(float);
  // COLOR_0 is for viewers that draw only points, and is always linear.
  const auto fallback = [&](Float4 c) { return toCode(is_linear ? c : srgbToLinear(c), 8); };

  for (size_t i = 0; i < block.count; i += 4) {
    uint8_t* rows = out + i * stride;
    const auto [x, y, z] = block.position.load(i);
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const auto [r, g, b] = block.color.load(i);
    const Float4 opacity = clamps.limit(Clamps::kOpacity, block.opacity.load(i), 0, 1);
    const Float4 color = fromBits(packBytes(fallback(r), fallback(g), fallback(b), toCode(opacity, 8)));
    storeRows<Float4>(rows, stride, {x, y, z, opacity});
    storeRows(rows + 16, stride, block.rotation.load(i));
    storeRows<Float4>(rows + 32, stride, {exp(sx), exp(sy), exp(sz), color});
    storeRows<Float4>(rows + 44, stride, {color, toDc(r, clamps), toDc(g, clamps), toDc(b, clamps)});
  }
  for (size_t i = 0; i < block.count; ++i) {
    for (size_t k = 0; k < coefficients; ++k) {
      for (size_t channel = 0; channel < 3; ++channel) {
        store(out + i * stride + kShOffset + (3 * k + channel) * sizeof(float),
              load<float>(block.shRow(i) + (channel * coefficients + k) * sizeof(float)));
      }
    }
  }
  return block.count * stride;
}

}  // namespace splatpack::glb
