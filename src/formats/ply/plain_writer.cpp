#include "formats/ply/plain_writer.hpp"

#include "splat/rows.hpp"

namespace splatpack::ply {
namespace {

/// Stands for an infinite logit or log scale, which many readers refuse. In f32, σ of it is exactly 1.
constexpr float kFiniteInfinity = 40;

Float4 logit(Float4 alpha) { return clamp(log(alpha / (1.0F - alpha)), -kFiniteInfinity, kFiniteInfinity); }

Float4 finiteLogScale(Float4 s) { return select(s == -kInfinity, Float4(-kFiniteInfinity), s); }

}  // namespace

size_t writeRows(const Block& block, bool linear_opacity, Clamps& clamps, uint8_t* out) {
  // Position, a zero normal and dc; SH; opacity, scale and rotation.
  constexpr size_t kShOffset = 9 * sizeof(float);
  const size_t sh_bytes = shValues(block.sh_degree) * sizeof(float);
  const size_t tail = kShOffset + sh_bytes;
  const size_t stride = tail + (linear_opacity ? 9 : 8) * sizeof(float);
  const Float4 zero = 0.0F;

  for (size_t i = 0; i < block.count; i += 4) {
    uint8_t* rows = out + i * stride;
    const auto [x, y, z] = block.position.load(i);
    const auto [r, g, b] = block.color.load(i);
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const Lanes<4> q = block.rotation.load(i);
    const Float4 alpha = clamps.limit(Clamps::kOpacity, block.opacity.load(i), 0, linear_opacity ? kInfinity : 1);
    storeRows<Float4>(rows, stride, {x, y, z, zero});
    storeRows<Float4>(rows + 16, stride, {zero, zero, zero, zero});
    storeRows<Float4>(rows + 20, stride, {zero, toDc(r, clamps), toDc(g, clamps), toDc(b, clamps)});
    storeRows<Float4>(rows + tail, stride,
                      {logit(min(alpha, 1.0F)), finiteLogScale(sx), finiteLogScale(sy), finiteLogScale(sz)});
    storeRows(rows + tail + 16, stride, scalarFirst(q));
    if (linear_opacity) storeRows<Float4>(rows + tail + 20, stride, {q[0], q[1], q[2], alpha});
  }
  for (size_t i = 0; i < block.count; ++i) std::memcpy(out + i * stride + kShOffset, block.shRow(i), sh_bytes);
  return block.count * stride;
}

}  // namespace splatpack::ply
