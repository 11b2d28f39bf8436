#pragma once

#include "core/simd_math.hpp"

namespace splatpack {

inline Float4 toSrgb(Float4 linear) {
  return select(linear < 0.0031308F, linear * 12.92F, 1.055F * exp(log(linear) * (1 / 2.4F)) - 0.055F);
}

}  // namespace splatpack
