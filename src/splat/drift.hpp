#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/simd_math.hpp"
#include "splat/block.hpp"

namespace splatpack {

/// Statistics of how far rounding moves splats' centres, relative to their size. A splat's size is the largest of its
/// three scales.
struct Drift {
  /// The number of visible splats that were measured.
  double count = 0;
  double log_size_sum = 0;
  double farthest = 0;
  /// The number of splats that moved by more than a fifth of their size.
  double slightly_displaced = 0;
  /// The number of splats that moved by more than their size, and the longest of those moves.
  double displaced = 0;
  double farthest_displaced = 0;

  /// Adds four splats. Only the lanes that are set in `counted` are used.
  void add(const Lanes<3>& errors, Float4 log_size, Int4 counted) {
    // A splat with no size at all must not make the mean infinite.
    constexpr float kMinLogSize = -20;
    const auto [x, y, z] = errors;
    const Float4 squared = x * x + y * y + z * z;
    const Float4 length = select(squared < kInfinity, sqrt(squared), max(abs(x), max(abs(y), abs(z))));
    const Float4 distance = select(counted, length, 0.0F);
    const Float4 size = exp(log_size);
    const Int4 is_displaced = distance > size;
    slightly_displaced += std::popcount(laneBits(distance > size * 0.2F));
    const Float4 logs = select(counted, max(log_size, kMinLogSize), 0.0F);
    count += std::popcount(laneBits(counted));
    log_size_sum += (logs.lane<0>() + logs.lane<1>()) + (logs.lane<2>() + logs.lane<3>());
    farthest = std::max<double>(farthest, maxLane(distance));
    if (!any(is_displaced)) return;
    displaced += std::popcount(laneBits(is_displaced));
    farthest_displaced = std::max<double>(farthest_displaced, maxLane(select(is_displaced, distance, 0.0F)));
  }

  void add(const Drift& other) {
    count += other.count;
    log_size_sum += other.log_size_sum;
    slightly_displaced += other.slightly_displaced;
    farthest = std::max(farthest, other.farthest);
    displaced += other.displaced;
    farthest_displaced = std::max(farthest_displaced, other.farthest_displaced);
  }

  /// Returns the geometric mean of the sizes.
  double typicalSize() const { return std::exp(log_size_sum / count); }

  /// Adds the visible ones among four splats of a block.
  void add(const Lanes<3>& errors, const Block& block, size_t splat) {
    add(errors, block.logSize(splat), block.isVisible(splat));
  }
};

}  // namespace splatpack
