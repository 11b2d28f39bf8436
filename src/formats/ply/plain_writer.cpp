#include "formats/ply/plain_writer.hpp"

#include <algorithm>

#include "splat/packed_block.hpp"
#include "splat/rows.hpp"

namespace splatpack::ply {
namespace {

/// Stands for an infinite logit or log scale, which many readers refuse. In f32, σ of it is exactly 1.
constexpr float kFiniteInfinity = 40;

Float4 logit(Float4 alpha) { return clamp(log(alpha / (1.0F - alpha)), -kFiniteInfinity, kFiniteInfinity); }

Float4 finiteLogScale(Float4 s) { return select(s == -kInfinity, Float4(-kFiniteInfinity), s); }

/// An ASCII file may have any number in a column of integers.
template <typename Integer>
void storeInteger(uint8_t* to, double value) {
  using Limits = std::numeric_limits<Integer>;
  store(to, static_cast<Integer>(std::isnan(value) ? 0 : std::clamp<double>(value, Limits::min(), Limits::max())));
}

void storeValue(uint8_t* to, Type type, double value) {
  switch (type) {
    case Type::kI8:
      return storeInteger<int8_t>(to, value);
    case Type::kU8:
      return storeInteger<uint8_t>(to, value);
    case Type::kI16:
      return storeInteger<int16_t>(to, value);
    case Type::kU16:
      return storeInteger<uint16_t>(to, value);
    case Type::kI32:
      return storeInteger<int32_t>(to, value);
    case Type::kU32:
      return storeInteger<uint32_t>(to, value);
    case Type::kF32:
      return store(to, static_cast<float>(value));
    default:
      return store(to, value);
  }
}

}  // namespace

size_t RowWriter::write(const EditBlock& block, Clamps& clamps, uint8_t* out) const {
  // Position, a zero normal and dc; SH; opacity, scale and rotation.
  constexpr size_t kShOffset = 9 * sizeof(float);
  const size_t sh_bytes = shValues(block.sh_degree) * sizeof(float);
  const size_t tail = kShOffset + sh_bytes;
  size_t offset = tail + (linear_opacity_ ? 9 : 8) * sizeof(float);
  size_t stride = offset;
  for (const Type type : extra_) stride += sizeOf(type);
  const Float4 zero = 0.0F;

  // What these copies spill is overwritten below.
  for (size_t i = 0; i < block.count; ++i) copyRow(block.shRow(i), sh_bytes, out + i * stride + kShOffset);
  for (size_t i = 0; i < block.count; i += 4) {
    uint8_t* rows = out + i * stride;
    const auto [x, y, z] = block.position.load(i);
    const auto [r, g, b] = block.color.load(i);
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const Lanes<4> q = block.rotation.load(i);
    const Float4 alpha = clamps.limit(Clamps::kOpacity, block.opacity.load(i), 0, linear_opacity_ ? kInfinity : 1);
    storeRows<Float4>(rows, stride, {x, y, z, zero});
    storeRows<Float4>(rows + 16, stride, {zero, zero, zero, zero});
    storeRows<Float4>(rows + 20, stride, {zero, toDc(r, clamps), toDc(g, clamps), toDc(b, clamps)});
    storeRows<Float4>(rows + tail, stride,
                      {logit(min(alpha, 1.0F)), finiteLogScale(sx), finiteLogScale(sy), finiteLogScale(sz)});
    storeRows(rows + tail + 16, stride, scalarFirst(q));
    if (linear_opacity_) storeRows<Float4>(rows + tail + 20, stride, {q[0], q[1], q[2], alpha});
  }
  for (size_t column = 0; column < extra_.size(); offset += sizeOf(extra_[column++])) {
    for (size_t i = 0; i < block.count; ++i) {
      storeValue(out + i * stride + offset, extra_[column], block.extraRow(i)[column]);
    }
  }
  return block.count * stride;
}

}  // namespace splatpack::ply
