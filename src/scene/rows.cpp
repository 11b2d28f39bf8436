#include "scene/rows.hpp"

#include "splat/rows.hpp"
#include "splat/sanitize.hpp"

namespace splatpack {
namespace {

namespace field = raster::field;

/// The first 14 fields of four splats. They move in four groups of four, of which the last two overlap.
using BaseFields = std::array<Float4, field::kSh>;
constexpr size_t kGroupStarts[] = {0, 4, 8, 10};

void storeBase(const BaseFields& f, uint8_t* rows, size_t stride) {
  for (const size_t i : kGroupStarts) {
    storeRows<Float4>(rows + i * sizeof(float), stride, {f[i], f[i + 1], f[i + 2], f[i + 3]});
  }
}

BaseFields loadBase(const uint8_t* rows, size_t stride) {
  BaseFields fields;
  for (const size_t i : kGroupStarts) std::ranges::copy(loadRows<Float4>(rows + i * sizeof(float), stride), &fields[i]);
  return fields;
}

float fieldOf(const uint8_t* row, size_t index) { return load<float>(row + index * sizeof(float)); }

/// A row has SH channel by channel, and a table coefficient by coefficient.
size_t tableFieldOf(size_t value, size_t coefficients) {
  return field::kSh + 3 * (value % coefficients) + value / coefficients;
}

}  // namespace

void writeRows(const EditBlock& block, const RowLayout& layout, uint8_t* rows) {
  const size_t stride = layout.bytes();
  // These copies overrun their rows, but the loop below overwrites the excess.
  for (size_t i = 0; i < block.count; ++i) {
    uint8_t* sh = rows + i * stride + RowLayout::kBaseBytes;
    copyRow(block.shRow(i), layout.shBytes(), sh);
    if (layout.extra_count > 0) std::memcpy(sh + layout.shBytes(), block.extraRow(i), layout.extraBytes());
  }
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    const auto [qx, qy, qz, qw] = block.rotation.load(i);
    const auto [r, g, b] = block.color.load(i);
    Lanes<3> s = block.log_scale.load(i);
    if (layout.has_linear_scales) s = block.has_scale ? block.scale.load(i) : Lanes<3>{exp(s[0]), exp(s[1]), exp(s[2])};
    storeBase({x, y, z, qx, qy, qz, qw, s[0], s[1], s[2], r, g, b, block.opacity.load(i)}, rows + i * stride, stride);
  }
}

void readRows(uint8_t* rows, size_t count, const RowLayout& layout, Batch& batch) {
  const size_t stride = layout.bytes();
  batch.clear();
  for (size_t first = 0; first < count; first += kBlockSplats, rows += kBlockSplats * stride) {
    EditBlock& block = batch.addBlock(layout.sh_degree);
    block.count = std::min(kBlockSplats, count - first);
    block.is_sanitized = false;
    block.has_scale = layout.has_linear_scales;
    for (size_t i = 0; i < block.count; i += 4) {
      const auto [x, y, z, qx, qy, qz, qw, sx, sy, sz, r, g, b, opacity] = loadBase(rows + i * stride, stride);
      block.position.store(i, {x, y, z});
      block.rotation.store(i, {qx, qy, qz, qw});
      block.color.store(i, {r, g, b});
      block.opacity.store(i, opacity);
      (block.has_scale ? block.scale : block.log_scale).store(i, {sx, sy, sz});
      if (block.has_scale) block.log_scale.store(i, {log(sx), log(sy), log(sz)});
    }
    for (size_t i = 0; layout.extra_count > 0 && i < block.count; ++i) {
      std::memcpy(block.extraRow(i), rows + (i + 1) * stride - layout.extraBytes(), layout.extraBytes());
    }
    block.sh_rows = rows + RowLayout::kBaseBytes;
    block.sh_stride = stride;
    measureSh(block);
  }
}

void readRows(const uint8_t* rows, size_t count, const RowLayout& layout, size_t first, raster::SplatTable& table) {
  const size_t stride = layout.bytes();
  const size_t values = shValues(layout.sh_degree);
  for (size_t i = 0; i < count; i += 4, rows += 4 * stride) {
    Float4* group = table.group((first + i) / 4);
    std::ranges::copy(loadBase(rows, stride), group);
    for (size_t k = field::kScale; k < field::kColor && !layout.has_linear_scales; ++k) group[k] = exp(group[k]);
    for (size_t value = 0; value < values; value += 4) {
      const Lanes<4> four = loadRows<Float4>(rows + RowLayout::kBaseBytes + value * sizeof(float), stride);
      for (size_t k = 0; k < std::min<size_t>(4, values - value); ++k) {
        group[tableFieldOf(value + k, values / 3)] = four[k];
      }
    }
    if (count - i >= 4) continue;
    const Int4 is_real = Int4(0, 1, 2, 3) < static_cast<int32_t>(count - i);
    for (size_t k = 0; k < table.fields(); ++k) group[k] = select(is_real, group[k], 0.0F);
  }
}

void writeRows(const raster::SplatTable& table, size_t first, size_t count, const RowLayout& layout, uint8_t* rows) {
  const size_t stride = layout.bytes();
  const size_t values = shValues(layout.sh_degree);
  for (size_t i = 0; i < count; i += 4, rows += 4 * stride) {
    const Float4* group = table.group((first + i) / 4);
    BaseFields base;
    std::copy_n(group, base.size(), base.begin());
    for (size_t k = field::kScale; k < field::kColor && !layout.has_linear_scales; ++k) base[k] = log(base[k]);
    storeBase(base, rows, stride);
    for (size_t value = 0; value < values; ++value) {
      float four[4];
      group[tableFieldOf(value, values / 3)].store(four);
      uint8_t* out = rows + RowLayout::kBaseBytes + value * sizeof(float);
      for (size_t lane = 0; lane < 4; ++lane) store(out + lane * stride, four[lane]);
    }
  }
}

SizedPoint pointOfRow(const uint8_t* row, const RowLayout& layout, uint32_t id) {
  const Float4 stored = Float4::load(row + field::kScale * sizeof(float));
  const Float4 scale = layout.has_linear_scales ? abs(stored) : exp(stored);
  return {load<std::array<float, 3>>(row), std::max({scale.lane<0>(), scale.lane<1>(), scale.lane<2>()}), id};
}

bool isVisibleRow(const uint8_t* row, const RowLayout& layout) {
  // Multiplying by zero gives NaN for a NaN or an infinity. A log scale of -∞ means a flat splat, and is valid.
  const auto four = [&](size_t index) { return Float4::load(row + index * sizeof(float)); };
  const Float4 scale = layout.has_linear_scales ? four(field::kScale) : max(four(field::kScale), 0.0F);
  Float4 zeros = four(field::kPosition) * 0.0F + four(field::kRotation) * 0.0F + scale * 0.0F;
  const size_t end = field::kSh + shValues(layout.sh_degree);
  for (size_t index = field::kColor; index < end; index += 4) zeros = zeros + four(std::min(index, end - 4)) * 0.0F;
  return all(zeros == 0.0F) && fieldOf(row, field::kOpacity) > 0;
}

}  // namespace splatpack
