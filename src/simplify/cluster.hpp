#pragma once

#include <array>

#include "core/simd_math.hpp"
#include "simplify/common.hpp"

namespace splatpack::simplifier {

/// One or more splats as the one that would stand for them. Lengths are in the cell's unit. `Value` is `float`, or
/// `Float4` for four clusters.
template <typename Value>
struct ClusterOf {
  Value x, y, z;
  /// The covariance.
  Value xx, xy, xz, yy, yz, zz;
  Value red, green, blue;
  /// Its share in the means of a merge.
  Value weight;
  /// How much an error in it counts.
  Value importance;
  /// `logArea` of itself.
  Value log_area;
  /// Clusters of different leaves are merged last.
  Value leaf;
};

using Cluster = ClusterOf<float>;
using Clusters = ClusterOf<Float4>;
inline constexpr size_t kClusterFields = sizeof(Cluster) / sizeof(float);

/// What a plan for close views also knows of a cluster.
struct CloseDetail {
  /// The SH of its brightness, scaled so that a difference counts as one of colour does, over all directions.
  std::array<float, 15> tones;
  /// How much an error in its shape counts. It stands in for `importance` there.
  float sensitivity;
};

/// What the `CloseDetail`s of four pairs of clusters bring to the costs of merging them.
struct PairDetails {
  /// The squared distance between their tones, and the sum of their sensitivities.
  Float4 tone_distance, sensitivity;
};

/// More than any merge within a leaf costs.
inline constexpr float kCostAcrossLeaves = 1e30F;

/// Renderers leave out the rim of a splat where its alpha is under this, so only the rest of its opacity shows.
inline constexpr float kUnseenAlpha = 1.0F / 255;
inline constexpr float kMinSeenShare = 0.02F;
inline Float4 seenOpacity(Float4 opacity) { return max(opacity - kUnseenAlpha, opacity * kMinSeenShare); }
inline Float4 opacityForSeen(Float4 seen) { return min(seen + kUnseenAlpha, seen * (1 / kMinSeenShare)); }

/// The logarithm of a Gaussian's root mean square area on screen, over all directions, but for a constant. Unlike its
/// volume, that hardly depends on the thickness of a disc.
inline Float4 logArea(const Clusters& c) {
  const Float4 minors = c.xx * (c.yy + c.zz) + c.yy * c.zz - (c.xy * c.xy + c.xz * c.xz + c.yz * c.yz);
  return 0.5F * log(minors);
}

/// The clusters with the same mean and covariance as two together.
inline Clusters merge(const Clusters& a, const Clusters& b) {
  Clusters c;
  c.weight = a.weight + b.weight;
  const Float4 t = b.weight / c.weight;
  const Float4 both = t * (1.0F - t);
  const Float4 dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
  c.x = a.x + dx * t;
  c.y = a.y + dy * t;
  c.z = a.z + dz * t;
  c.xx = lerp(a.xx, b.xx, t) + both * dx * dx;
  c.xy = lerp(a.xy, b.xy, t) + both * dx * dy;
  c.xz = lerp(a.xz, b.xz, t) + both * dx * dz;
  c.yy = lerp(a.yy, b.yy, t) + both * dy * dy;
  c.yz = lerp(a.yz, b.yz, t) + both * dy * dz;
  c.zz = lerp(a.zz, b.zz, t) + both * dz * dz;
  c.red = lerp(a.red, b.red, t);
  c.green = lerp(a.green, b.green, t);
  c.blue = lerp(a.blue, b.blue, t);
  c.importance = a.importance + b.importance;
  c.leaf = a.leaf;
  c.log_area = logArea(c);
  return c;
}

/// What the picture loses by a merge: how far it spreads the ink, and how much colour it averages away. Always finite.
inline Float4 costOfMerging(const Clusters& a, const Clusters& b, const PairDetails& details) {
  constexpr float kMixingWeight = 3;
  const Clusters c = merge(a, b);
  const Float4 t = b.weight / c.weight;
  const Float4 spreading = max(c.log_area - lerp(a.log_area, b.log_area, t), 0.0F);
  const Float4 red = b.red - a.red, green = b.green - a.green, blue = b.blue - a.blue;
  const Float4 mixing = t * (1.0F - t) * (red * red + green * green + blue * blue + details.tone_distance);
  const Float4 cost =
      min(0.1F * kCostAcrossLeaves, details.sensitivity * spreading + c.importance * kMixingWeight * mixing);
  return select(a.leaf == b.leaf, cost, Float4(kCostAcrossLeaves));
}

}  // namespace splatpack::simplifier
