#include "raster/table.hpp"

#include <algorithm>

namespace splatpack::raster {

Status SplatTable::allocate(size_t count, int sh_degree) {
  count_ = 0;
  sh_degree_ = sh_degree;
  fields_ = field::kSh + static_cast<size_t>(3 * sh_degree * (sh_degree + 2));
  SPLATPACK_TRY(values_.allocate((uint64_t{count} + 3) / 4 * fields_));
  count_ = count;
  return {};
}

Status SplatTable::copyFrom(const SplatTable& other) {
  SPLATPACK_TRY(allocate(other.count_, other.sh_degree_));
  std::ranges::copy(other.values_.span(), values_.data());
  return {};
}

void SplatTable::setRows(size_t first_splat, size_t first_field, size_t width, std::span<const float> rows) {
  for (size_t row = 0; row * width < rows.size(); ++row) {
    float* lane = &at(first_splat + row, first_field);
    for (size_t k = 0; k < width; ++k) lane[4 * k] = rows[row * width + k];
  }
}

void SplatTable::getRows(size_t first_splat, size_t first_field, size_t width, std::span<float> rows) const {
  for (size_t row = 0; row * width < rows.size(); ++row) {
    for (size_t k = 0; k < width; ++k) rows[row * width + k] = at(first_splat + row, first_field + k);
  }
}

void SplatTable::hideInvalid() {
  for (size_t index = 0; index < groups(); ++index) {
    const std::span<Float4> values{group(index), fields_};
    Float4 zero_unless_invalid = 0.0F;
    for (const Float4 value : values) zero_unless_invalid = zero_unless_invalid + value * 0.0F;
    const Int4 valid = zero_unless_invalid == 0.0F;
    if (all(valid)) continue;
    for (Float4& value : values) value = select(valid, value, 0.0F);
  }
}

}  // namespace splatpack::raster
