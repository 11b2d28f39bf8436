#pragma once

#include <algorithm>
#include <array>

#include "raster/table.hpp"
#include "raster/vector3.hpp"

namespace splatpack::raster {

/// The real spherical harmonics of degrees 1 to 3, with the signs of 3DGS. Higher degrees are not drawn.
class ShBasis {
 public:
  /// `direction` has unit length.
  ShBasis(int degree, const Vector3& direction) : size_(std::min<size_t>(kMaxTerms, degree * (degree + 2))) {
    const auto [x, y, z] = direction;
    terms_[0] = -0.48860251F * y;
    terms_[1] = 0.48860251F * z;
    terms_[2] = -0.48860251F * x;
    if (degree < 2) return;
    const Float4 xx = x * x;
    const Float4 yy = y * y;
    const Float4 zz = z * z;
    terms_[3] = 1.09254843F * x * y;
    terms_[4] = -1.09254843F * y * z;
    terms_[5] = 0.31539157F * (3.0F * zz - 1.0F);
    terms_[6] = -1.09254843F * x * z;
    terms_[7] = 0.54627422F * (xx - yy);
    if (degree < 3) return;
    terms_[8] = -0.59004359F * y * (3.0F * xx - yy);
    terms_[9] = 2.89061144F * x * y * z;
    terms_[10] = -0.45704580F * y * (5.0F * zz - 1.0F);
    terms_[11] = 0.37317633F * z * (5.0F * zz - 3.0F);
    terms_[12] = -0.45704580F * x * (5.0F * zz - 1.0F);
    terms_[13] = 1.44530572F * z * (xx - yy);
    terms_[14] = -0.59004359F * x * (xx - 3.0F * yy);
  }

  size_t size() const { return size_; }
  Float4 operator[](size_t term) const { return terms_[term]; }

  /// The colours of a group of a `SplatTable`, before any clamp.
  Vector3 colorOf(const Float4* group) const {
    Vector3 color = Vector3::load(group + field::kColor);
    for (size_t k = 0; k < size_; ++k) color = color + Vector3::load(group + field::kSh + 3 * k) * terms_[k];
    return color;
  }

 private:
  static constexpr size_t kMaxTerms = 15;

  std::array<Float4, kMaxTerms> terms_;
  size_t size_;
};

}  // namespace splatpack::raster
