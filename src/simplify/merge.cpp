#include "simplify/merge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simplify/ellipsoid.hpp"
#include "simplify/gaps.hpp"

namespace splatpack::simplifier {
namespace {

/// What is summed over the members of a new splat. Lengths are in the cell's unit, from the first member.
struct Sums {
  uint32_t first, members;
  /// A member's place and shape count by its `weight`, and its colour by how much of it is `seen`.
  float weight, seen, mass;
  float max_weight;
  /// As `mass`, with the optical depth of each member in place of its opacity.
  float optical_mass;
  std::array<float, 3> offset;
  /// Of the members' own covariances, and of their offsets' products.
  std::array<std::array<float, 3>, 3> own, between;
};

template <size_t kCount>
using ScalarLanes = std::array<std::array<float, 4>, kCount>;

template <size_t kCount>
ScalarLanes<kCount> lanesOf(const std::array<Float4, kCount>& values) {
  return std::bit_cast<ScalarLanes<kCount>>(values);
}

/// The root mean square of the area on screen, but for a constant.
Float4 areaOf(const Vector3& scale) {
  // The blur gives even a needle some.
  const Vector3 s = scale * scale + Vector3{1.0F, 1.0F, 1.0F} * 0.02F;
  return sqrt(s.x * s.y + s.y * s.z + s.z * s.x);
}

/// The integral of `-log(1 - alpha)` over a splat, as a multiple of the integral of its alpha. It is within 3%.
Float4 depthPerOpacity(Float4 opacity) {
  const Float4 clamped = min(opacity, 1.0F);
  return 1.0F + clamped * (0.25F + 0.39F * clamped * clamped * clamped);
}

/// The opacity of a splat that has this optical depth. Splats that overlap cover each other, so it is less than the sum
/// of theirs.
Float4 opacityForDepth(Float4 depth) {
  Float4 opacity = min(depth / depthPerOpacity(0.8F * depth), 1.0F);
  for (int i = 0; i < 2; ++i) opacity = lerp(opacity, depth / depthPerOpacity(opacity), 0.7F);
  return max(opacity, depth / depthPerOpacity(1.0F));
}

/// Numbers the clusters in the order of their first splats, and gives how many there are.
size_t findOwners(std::span<const Merge> merges, std::span<uint32_t> owners) {
  std::iota(owners.begin(), owners.end(), 0);
  const auto root_of = [&](uint32_t splat) {
    while (owners[splat] != splat) splat = owners[splat] = owners[owners[splat]];
    return splat;
  };
  for (const Merge& merge : merges) {
    const uint32_t a = root_of(merge.a);
    const uint32_t b = root_of(merge.b);
    owners[std::max(a, b)] = std::min(a, b);
  }
  // A parent comes before its child, so it has its number already.
  uint32_t count = 0;
  for (size_t splat = 0; splat < owners.size(); ++splat) {
    owners[splat] = owners[splat] == splat ? count++ : owners[owners[splat]];
  }
  return count;
}

/// Whether every splat is a disc in its first two axes, as in a scene of 2D Gaussians.
bool isFlat(const SplatTable& splats) {
  for (size_t index = 0; index < splats.groups(); ++index) {
    const auto [x, y, z] = Vector3::load(splats.group(index) + field::kScale);
    if (any(abs(z) > 1e-3F * max(abs(x), abs(y)))) return false;
  }
  return true;
}

/// Adds each splat to its owner's sums, and its weighted colour and SH to its owner's.
void sumMembers(const SplatTable& splats, std::span<const float> exposure, float unit, std::span<Sums> all_sums,
                MergedCell& merged) {
  for (size_t index = 0; index < splats.groups(); ++index) {
    const Float4* group = splats.group(index);
    const Vector3 scale = Vector3::load(group + field::kScale) * (1 / unit);
    const LocalAxes axes = LocalAxes::of(group + field::kRotation);
    const Vector3 x = axes.x * scale.x, y = axes.y * scale.y, z = axes.z * scale.z;
    const auto half_axes = lanesOf<9>({x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z});
    const Float4 mass = clamp(seenOpacity(group[field::kOpacity]) * areaOf(scale), 1e-10F, 1e15F);
    const auto [masses, optical_masses] = lanesOf<2>({mass, mass * depthPerOpacity(group[field::kOpacity])});

    for (size_t splat = 4 * index; splat < std::min(4 * index + 4, splats.count()); ++splat) {
      const size_t lane = splat % 4;
      const uint32_t owner = merged.owners[splat];
      Sums& sums = all_sums[owner];
      if (sums.members++ == 0) sums.first = static_cast<uint32_t>(splat);
      const float weight = masses[lane] * std::sqrt(exposure[splat]);
      if (sums.members == 1 || weight > sums.max_weight) {
        sums.max_weight = weight;
        merged.heaviest[owner] = static_cast<uint32_t>(splat);
      }
      sums.weight += weight;
      sums.mass += masses[lane];
      sums.optical_mass += optical_masses[lane];
      std::array<float, 3> offset;
      for (size_t i = 0; i < 3; ++i) {
        offset[i] = (splats.at(splat, field::kPosition + i) - splats.at(sums.first, field::kPosition + i)) / unit;
        sums.offset[i] += weight * offset[i];
        for (size_t j = 0; j <= i; ++j) {
          sums.between[i][j] += weight * offset[i] * offset[j];
          for (size_t k = 0; k < 9; k += 3) sums.own[i][j] += weight * half_axes[k + i][lane] * half_axes[k + j][lane];
        }
      }
      // As a running mean. The opacity among them is replaced later.
      const float seen = masses[lane] * exposure[splat];
      sums.seen += seen;
      const float share = seen / sums.seen;
      for (size_t i = field::kColor; i < splats.fields(); ++i) {
        float& mean = merged.splats.at(owner, i);
        mean += share * (splats.at(splat, i) - mean);
      }
    }
  }
}

/// What a splat is widened by when it has more ink than its opacity can hold. A power of one half would keep all the
/// ink, and blur edges far more than it closes gaps: the ink that is over lay mostly on other ink.
Float4 growthFor(Float4 opacity, float max_opacity) {
  constexpr float kMaxExcess = 4;
  const float power = 0.3F - 0.15F * (max_opacity - 1);
  return exp(log(clamp(opacity * (1 / max_opacity), 1.0F, kMaxExcess)) * power);
}

/// Gives four new splats their positions, shapes and opacities, and says what they must cover.
void shapeGroup(const SplatTable& splats, const Sums* four, float unit, bool flat, float max_opacity, Float4* group,
                Coverage* coverage) {
  const auto each = [&](auto value) { return Float4(value(four[0]), value(four[1]), value(four[2]), value(four[3])); };
  const Float4 inverse_weight = 1.0F / max(each([](const Sums& s) { return s.weight; }), 1e-30F);
  std::array<Float4, 3> mean;
  Symmetric3 covariance;
  for (size_t i = 0; i < 3; ++i) {
    mean[i] = each([&](const Sums& s) { return s.offset[i]; }) * inverse_weight;
    const Float4 first = each([&](const Sums& s) { return splats.at(s.first, field::kPosition + i); });
    group[field::kPosition + i] = first + mean[i] * unit;
    for (size_t j = 0; j <= i; ++j) {
      const Float4 own = each([&](const Sums& s) { return s.own[i][j]; }) * inverse_weight;
      const Float4 between = each([&](const Sums& s) { return s.between[i][j]; }) * inverse_weight - mean[i] * mean[j];
      covariance[i][j] = covariance[j][i] = own + between;
    }
  }

  auto [rotation, scale] = ellipsoidsOf(covariance);
  if (flat) scale.z = 0.0F;
  const Float4 opacity = each([](const Sums& s) { return s.mass; }) / areaOf(scale);
  const Float4 depth = each([](const Sums& s) { return s.optical_mass; }) / areaOf(scale);
  const Float4 growth = growthFor(opacity, max_opacity);
  scale.x = scale.x * growth;
  scale.y = scale.y * growth;
  std::ranges::copy(rotation, group + field::kRotation);
  (scale * unit).store(group + field::kScale);
  group[field::kOpacity] = clamp(opacityForSeen(opacityForDepth(depth)), 0.0F, max_opacity);

  // Thicker clusters are no sheets. Captures are full of them, and other layers close their gaps.
  constexpr float kMaxThickness = 0.12F;
  constexpr float kMinExcess = 1.3F;
  constexpr uint32_t kMinMembers = 4;
  const auto [depths] = lanesOf<1>({each([](const Sums& s) { return s.optical_mass; }) / areaOf(scale)});
  const uint32_t dense_discs =
      laneBits((opacity > kMinExcess * max_opacity) & (scale.z < kMaxThickness * min(scale.x, scale.y)));
  for (size_t lane = 0; lane < 4; ++lane) {
    coverage[lane] = {depths[lane], four[lane].members >= kMinMembers && ((dense_discs >> lane) & 1) != 0};
  }
}

}  // namespace

Status mergeSplats(const SplatTable& splats, std::span<const float> exposure, std::span<const Merge> merges, float unit,
                   float max_opacity, MergedCell& merged) {
  SPLATPACK_TRY(merged.owners.allocate(splats.count()));
  SPLATPACK_TRY(merged.splats.allocate(findOwners(merges, merged.owners.span()), splats.shDegree()));
  SPLATPACK_TRY(merged.heaviest.allocate(merged.splats.count()));
  Buffer<Sums> sums;
  SPLATPACK_TRY(sums.allocate(4 * merged.splats.groups()));
  sumMembers(splats, exposure, unit, sums.span(), merged);

  const bool flat = isFlat(splats);
  Buffer<Coverage> coverage;
  SPLATPACK_TRY(coverage.allocate(sums.size()));
  for (size_t index = 0; index < merged.splats.groups(); ++index) {
    shapeGroup(splats, &sums[4 * index], unit, flat, max_opacity, merged.splats.group(index), &coverage[4 * index]);
  }
  for (size_t splat = 0; splat < merged.splats.count(); ++splat) {
    if (sums[splat].members > 1) continue;
    for (size_t i = 0; i < splats.fields(); ++i) merged.splats.at(splat, i) = splats.at(sums[splat].first, i);
  }
  merged.splats.hideInvalid();
  return closeGaps(splats, merged.owners.span(), coverage.span(), merged.splats);
}

}  // namespace splatpack::simplifier
