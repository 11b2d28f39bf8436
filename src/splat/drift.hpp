#pragma once

#include <algorithm>
#include <bit>

#include "core/simd_math.hpp"
#include "splat/block.hpp"

namespace splatpack {

/// How far some rounding moves centres, beside the size of their splats: the largest of the three scales.
struct Drift {
  /// The visible splats that were measured.
  double count = 0;
  double log_size_sum = 0;
  double farthest = 0;
  /// Those that moved by more than their size, and the farthest that one of them moved.
  double displaced = 0;
  double farthest_displaced = 0;

  /// Takes the lanes of four splats that are `counted`.
  void add(const Lanes<3>& errors, Float4 log_size, Int4 counted) {
    // A splat with no size at all must not make the mean infinite.
    constexpr float kLeastLogSize = -20;
    const auto [x, y, z] = errors;
    const Float4 squared = x * x + y * y + z * z;
    const Float4 length = select(squared < kInfinity, sqrt(squared), max(abs(x), max(abs(y), abs(z))));
    const Float4 distance = select(counted, length, 0.0F);
    const Int4 is_displaced = distance > exp(log_size);
    const Float4 logs = select(counted, max(log_size, kLeastLogSize), 0.0F);
    count += std::popcount(laneBits(counted));
    log_size_sum += (logs.lane<0>() + logs.lane<1>()) + (logs.lane<2>() + logs.lane<3>());
    farthest = std::max<double>(farthest, greatestLane(distance));
    if (!any(is_displaced)) return;
    displaced += std::popcount(laneBits(is_displaced));
    farthest_displaced = std::max<double>(farthest_displaced, greatestLane(select(is_displaced, distance, 0.0F)));
  }

  void add(const Drift& other) {
    count += other.count;
    log_size_sum += other.log_size_sum;
    farthest = std::max(farthest, other.farthest);
    displaced += other.displaced;
    farthest_displaced = std::max(farthest_displaced, other.farthest_displaced);
  }

  /// Takes four splats of a block.
  void add(const Lanes<3>& errors, const Block& block, size_t splat) {
    add(errors, block.logSize(splat), block.isVisible(splat));
  }
};

}  // namespace splatpack
