#include "formats/ply/row_decoder.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/simd_math.hpp"
#include "splat/rows.hpp"

namespace splatpack::ply {
namespace {

/// For the rare paths, which share one copy of its code.
[[gnu::noinline]] Float4 rareLog(Float4 value) { return log(value); }

void takeLogOfScales(Block& block) {
  for (Column& scale : block.log_scale) {
    for (size_t i = 0; i < block.count; i += 4) scale.store(i, rareLog(scale.load(i)));
  }
}

void activate(const Fields& fields, Block& block) {
  const size_t count = block.count;
  const Float4 scale = fields.color_scale;
  const Float4 offset = fields.color_offset;
  for (size_t i = 0; i < count; i += 4) {
    const auto [r, g, b] = block.color.load(i);
    block.color.store(i, {r * scale + offset, g * scale + offset, b * scale + offset});
  }
  if (fields.opacity_is_logit) {
    for (size_t i = 0; i < count; i += 4) block.opacity.store(i, sigmoid(block.opacity.load(i)));
  } else {
    for (size_t i = 0; i < count; i += 4) block.opacity.store(i, block.opacity.load(i) * fields.opacity_scale);
  }
}

/// Mip-Splatting's smoothing: each axis widens, and opacity falls so that the total stays.
void applyFilter(const Column& filter, Block& block) {
  for (Column& log_scale : block.log_scale) {
    for (size_t i = 0; i < block.count; i += 4) {
      const Float4 width = filter.load(i);
      const Float4 scale = exp(log_scale.load(i));
      const Float4 widened = sqrt(scale * scale + width * width);
      const Int4 unchanged = width == 0.0F;
      block.opacity.store(i, block.opacity.load(i) * select(unchanged, Float4(1.0F), scale / widened));
      log_scale.store(i, select(unchanged, log_scale.load(i), rareLog(widened)));
    }
  }
}

}  // namespace

[[gnu::cold, clang::minsize]] RowDecoder::RowDecoder(const Fields& fields, std::vector<size_t> offsets, size_t stride)
    : fields_(&fields), offsets_(std::move(offsets)), stride_(stride) {
  // Covers the fields with as few loads as can be: each starts at the first field that is still left.
  std::array<size_t, kFirstSh> left;
  std::copy_n(offsets_.begin(), kFirstSh, left.begin());
  for (size_t first; (first = *std::min_element(left.begin(), left.end())) != kAbsent;) {
    Quad& quad = quads_[quad_count_++];
    quad = {first, {kUnused, kUnused, kUnused, kUnused}};
    for (int field = 0; field < kFirstSh; ++field) {
      const size_t distance = left[field] - first;
      if (distance >= 16 || distance % 4 != 0) continue;
      quad.fields[distance / 4] = field;
      left[field] = kAbsent;
    }
  }
  for (size_t field = kFirstSh + 1; field < offsets_.size(); ++field) {
    sh_is_in_order_ = sh_is_in_order_ && offsets_[field] == offsets_[field - 1] + sizeof(float);
  }
}

[[gnu::noinline]] Column& RowDecoder::columnOf(int field, Block& block) {
  if (field == kUnused) return unused_;
  if (field < kRotation) return block.position[field - kPosition];
  if (field < kScale) return block.rotation[field - kRotation];
  if (field < kColor) return block.log_scale[field - kScale];
  if (field < kOpacity) return block.color[field - kColor];
  return field == kOpacity ? block.opacity : filter_;
}

void RowDecoder::fillAbsentFields(Block& block) {
  for (int field = kRotation; field <= kOpacity; ++field) {
    if (offsets_[field] != kAbsent) continue;
    float value = field < kRotation + 3 ? 0 : 1;  // No rotation, white, opaque.
    if (field >= kScale && field < kColor) value = fields_->is_point_cloud ? fields_->point_log_scale : -kInfinity;
    std::fill_n(columnOf(field, block).values, block.count, value);
  }
}

void RowDecoder::decodeSh(uint8_t* rows, Block& block) const {
  if (block.sh_degree == 0) return;
  if (sh_is_in_order_ && block.sh_degree == fields_->sh_degree) {
    block.sh_rows = rows + offsets_[kFirstSh];
    block.sh_stride = stride_;
    return;
  }
  const size_t kept = shCoefficients(block.sh_degree);
  float* out = block.ownShRows();
  for (size_t i = 0; i < block.count; ++i, rows += stride_) {
    for (size_t channel = 0; channel < 3; ++channel, out += kept) {
      const size_t* offsets = &offsets_[kFirstSh + channel * shCoefficients(fields_->sh_degree)];
      if (sh_is_in_order_) {
        for (size_t k = 0; k < kept; k += 4) Float4::load(rows + offsets[k]).store(out + k);
      } else {
        for (size_t k = 0; k < kept; ++k) out[k] = load<float>(rows + offsets[k]);
      }
    }
  }
}

[[gnu::cold, gnu::noinline]] bool RowDecoder::seemsLinear(const uint8_t* row) const {
  if (fields_->is_point_cloud || !fields_->opacity_is_logit) return false;
  const auto value = [&](int field) { return offsets_[field] == kAbsent ? 0 : load<float>(row + offsets_[field]); };
  // A disc has no thickness.
  return value(kScale) > 0 && value(kScale + 1) > 0 && value(kScale + 2) >= 0 && value(kOpacity) >= 0 &&
         value(kOpacity) <= 1;
}

[[gnu::cold]] bool RowDecoder::hasNegativeScale(const uint8_t* rows, size_t count) const {
  for (size_t i = 0; i < 3 * count; ++i) {
    const size_t offset = offsets_[kScale + i % 3];
    if (offset != kAbsent && load<float>(rows + i / 3 * stride_ + offset) < 0) return true;
  }
  return false;
}

[[gnu::cold]] ValueKind RowDecoder::detectValueKind(const uint8_t* rows, size_t count) const {
  constexpr size_t kMinRows = 8;
  float min_opacity = 1;
  float max_opacity = 0;
  size_t odd_logarithms = 0;
  for (const uint8_t* row = rows; row < rows + count * stride_; row += stride_) {
    if (count < kMinRows || !seemsLinear(row)) return ValueKind::kStandard;
    const auto scale = load<float>(row + offsets_[kScale]);
    const auto opacity = load<float>(row + offsets_[kOpacity]);
    min_opacity = std::min(min_opacity, opacity);
    max_opacity = std::max(max_opacity, opacity);
    odd_logarithms += scale < 0.5F || scale > 16 ? 1 : 0;
  }
  // Logits that differ this much would not all stay between 0 and 1.
  if (max_opacity - min_opacity > 0.25F) return ValueKind::kLinear;
  return 2 * odd_logarithms > count ? ValueKind::kAmbiguous : ValueKind::kStandard;
}

void RowDecoder::decode(uint8_t* rows, Block& block) {
  const size_t count = block.count;
  const size_t stride = stride_;
  for (const Quad& quad : std::span(quads_.data(), quad_count_)) {
    std::array<Column*, 4> columns;
    for (size_t lane = 0; lane < 4; ++lane) columns[lane] = &columnOf(quad.fields[lane], block);
    const uint8_t* four_rows = rows + quad.offset;
    for (size_t i = 0; i < count; i += 4, four_rows += 4 * stride) {
      const Lanes<4> lanes = loadRows<Float4>(four_rows, stride);
      for (size_t lane = 0; lane < 4; ++lane) columns[lane]->store(i, lanes[lane]);
    }
  }
  if (!fields_->scale_is_log) takeLogOfScales(block);
  fillAbsentFields(block);
  activate(*fields_, block);
  if (offsets_[kFilter] != kAbsent) applyFilter(filter_, block);
  decodeSh(rows, block);
}

}  // namespace splatpack::ply
