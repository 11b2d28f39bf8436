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

Status SplatTable::copyFrom(const SplatTable& other, std::span<const uint32_t> ids, int sh_degree) {
  SPLATPACK_TRY(allocate(ids.size(), sh_degree));
  for (size_t splat = 0; splat < ids.size(); ++splat) {
    for (size_t i = 0; i < fields_; ++i) at(splat, i) = other.at(ids[splat], i);
  }
  return {};
}

Result<std::span<SizedPoint>> SplatTable::visiblePoints(Buffer<SizedPoint>& points) const {
  SPLATPACK_TRY(points.allocate(count_));
  size_t count = 0;
  for (uint32_t splat = 0; splat < count_; ++splat) {
    SizedPoint point{{}, 0, splat};
    for (size_t axis = 0; axis < 3; ++axis) {
      point.at[axis] = at(splat, field::kPosition + axis);
      point.size = std::max(point.size, std::abs(at(splat, field::kScale + axis)));
    }
    if (at(splat, field::kOpacity) > 0 && point.isDrawable()) points[count++] = point;
  }
  return points.span().first(count);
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
