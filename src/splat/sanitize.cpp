#include "splat/sanitize.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/simd_math.hpp"

namespace splatpack {
namespace {

// Compared as integers, the bits of a magnitude keep their order, and NaN lies above ∞ instead of being lost.
Int4 magnitudeBits(const uint8_t* four) { return Int4::load(four) & INT32_MAX; }

/// `kValues` is 0 for a row whose length is known only at run time.
template <size_t kValues>
void measureRows(Block& block) {
  const size_t values = kValues != 0 ? kValues : shValues(block.sh_degree);
  const size_t count = block.count;
  const size_t stride = block.sh_stride;
  const uint8_t* row = block.sh_rows;
  for (size_t i = 0; i < count; ++i, row += stride) {
    Int4 peak = magnitudeBits(row + 4 * (values - 4));
    for (size_t k = 0; k + 4 < values; k += 4) peak = max(peak, magnitudeBits(row + 4 * k));
    peak = max(peak, shuffle<2, 3, 0, 1>(peak, peak));
    peak = max(peak, shuffle<1, 0, 3, 2>(peak, peak));
    wasm_v128_store32_lane(&block.sh_peak[i], peak.v, 0);
  }
}

void hide(Block& block, size_t splat) {
  for (size_t axis = 0; axis < 3; ++axis) {
    block.position[axis][splat] = block.rotation[axis][splat] = block.color[axis][splat] = 0;
    block.log_scale[axis][splat] = -kInfinity;
  }
  block.rotation[3][splat] = 1;
  block.opacity[splat] = block.sh_peak[splat] = 0;
  if (block.sh_degree > 0) std::memset(block.shRow(splat), 0, shValues(block.sh_degree) * sizeof(float));
}

/// Brings a rotation whose squared length leaves the range of f32 back into it. Zero becomes the identity.
void rescaleRotation(Block& block, size_t splat) {
  float largest = 0;
  for (const Column& column : block.rotation) largest = std::max(largest, std::fabs(column[splat]));
  if (largest == 0) {
    block.rotation[3][splat] = 1;
    return;
  }
  for (Column& column : block.rotation) column[splat] /= largest;
}

/// The slow path for one splat that failed `looksValid`. It rescales the rotation, or hides an invalid splat. Returns
/// true if it hid the splat.
[[gnu::cold]] bool repair(Block& block, size_t splat) {
  bool valid = std::isfinite(block.opacity[splat]) && std::isfinite(block.sh_peak[splat]);
  for (size_t axis = 0; axis < 3; ++axis) {
    valid = valid && std::isfinite(block.position[axis][splat]) && std::isfinite(block.color[axis][splat]) &&
            block.log_scale[axis][splat] < kInfinity;
  }
  for (const Column& column : block.rotation) valid = valid && std::isfinite(column[splat]);
  if (valid) {
    rescaleRotation(block, splat);
  } else {
    hide(block, splat);
  }
  return !valid;
}

Float4 squaredLength(const Lanes<4>& q) { return (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3]); }

/// A quick test of four splats, in which one NaN or ∞ makes the whole sum fail. It is false for every splat that needs
/// repair, and for a few huge valid ones.
Int4 looksValid(const Block& block, size_t i, Float4 rotation_squared) {
  const auto [x, y, z] = block.position.load(i);
  const auto [r, g, b] = block.color.load(i);
  const auto [sx, sy, sz] = block.log_scale.load(i);
  const Float4 finite = (x + y + z) + (r + g + b) + (block.opacity.load(i) + block.sh_peak.load(i) + rotation_squared);
  return ((sx + sy + sz) + abs(finite) < kInfinity) & (rotation_squared > 1e-30F);
}

}  // namespace

void replaceZeroRotations(Block& block) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z, w] = block.rotation.load(i);
    block.rotation[3].store(i, select(abs(x) + abs(y) + abs(z) + abs(w) == 0.0F, Float4(1.0F), w));
  }
}

void measureSh(Block& block) {
  switch (block.sh_degree) {
    case 0:
      block.sh_peak = {};
      return;
    case 2:
      return measureRows<shValues(2)>(block);
    case 3:
      return measureRows<shValues(3)>(block);
    default:
      return measureRows<0>(block);
  }
}

size_t sanitize(Block& block, HiddenSplats& hidden) {
  measureSh(block);
  hidden.fill(false);
  size_t hidden_count = 0;
  const size_t count = block.count;
  for (size_t i = 0; i < count; i += 4) {
    Lanes<4> q = block.rotation.load(i);
    Float4 squared = squaredLength(q);
    const uint32_t cleared = laneBits(looksValid(block, i, squared));
    if (cleared != 0b1111) [[unlikely]] {
      for (size_t splat = i; splat < std::min(i + 4, count); ++splat) {
        if ((cleared >> (splat - i) & 1) == 0) hidden_count += hidden[splat] = repair(block, splat);
      }
      q = block.rotation.load(i);
      squared = squaredLength(q);
    }
    const Float4 inverse = 1.0F / sqrt(squared);
    block.rotation.store(i, {q[0] * inverse, q[1] * inverse, q[2] * inverse, q[3] * inverse});
  }
  return hidden_count;
}

void growBounds(const Block& block, const HiddenSplats* hidden, Bounds& bounds) {
  const size_t whole = hidden != nullptr ? 0 : block.count / 4 * 4;
  for (size_t axis = 0; axis < 3; ++axis) {
    const Column& column = block.position[axis];
    Float4 low = bounds.min[axis];
    Float4 high = bounds.max[axis];
    for (size_t i = 0; i < whole; i += 4) {
      low = min(low, column.load(i));
      high = max(high, column.load(i));
    }
    for (size_t i = whole; i < block.count; ++i) {
      if (hidden != nullptr && (*hidden)[i]) continue;
      low = min(low, column[i]);
      high = max(high, column[i]);
    }
    bounds.min[axis] = minLane(low);
    bounds.max[axis] = maxLane(high);
  }
}

}  // namespace splatpack
