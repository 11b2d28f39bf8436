#pragma once

#include <span>

#include "core/buffer.hpp"
#include "core/simd.hpp"
#include "spatial/points.hpp"

namespace splatpack::raster {

/// Where each attribute of `Gaussians` starts among a splat's values.
namespace field {
inline constexpr size_t kPosition = 0;
inline constexpr size_t kRotation = 3;
inline constexpr size_t kScale = 7;
inline constexpr size_t kColor = 10;
inline constexpr size_t kOpacity = 13;
inline constexpr size_t kSh = 14;
}  // namespace field

/// A whole scene as floats, in groups of four splats. A group is one `Float4` for each field, so kernels load no lane
/// by itself. Lanes past the last splat are zero, and so invisible.
class SplatTable {
 public:
  Status allocate(size_t count, int sh_degree);
  Status copyFrom(const SplatTable& other);
  /// Copies the splats that `ids` names, in that order, with their SH up to `sh_degree`.
  Status copyFrom(const SplatTable& other, std::span<const uint32_t> ids, int sh_degree);

  size_t count() const { return count_; }
  size_t groups() const { return (count_ + 3) / 4; }
  int shDegree() const { return sh_degree_; }
  size_t fields() const { return fields_; }

  std::span<Float4> values() { return values_.span(); }
  std::span<const Float4> values() const { return values_.span(); }
  Float4* group(size_t index) { return values_.data() + index * fields_; }
  const Float4* group(size_t index) const { return values_.data() + index * fields_; }
  float& at(size_t splat, size_t field) { return reinterpret_cast<float*>(group(splat / 4) + field)[splat % 4]; }
  float at(size_t splat, size_t field) const {
    return reinterpret_cast<const float*>(group(splat / 4) + field)[splat % 4];
  }

  /// Fills `points` with the splats whose opacity is above zero, and returns the filled part.
  Result<std::span<SizedPoint>> visiblePoints(Buffer<SizedPoint>& points) const;

  /// Zeroes each splat that has a NaN or an infinity.
  void hideInvalid();

 private:
  Buffer<Float4> values_;
  size_t count_ = 0;
  size_t fields_ = field::kSh;
  int sh_degree_ = 0;
};

}  // namespace splatpack::raster
