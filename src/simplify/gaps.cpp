#include "simplify/gaps.hpp"

#include <algorithm>
#include <vector>

#include "core/simd_math.hpp"
#include "raster/vector3.hpp"
#include "spatial/point_tree.hpp"

namespace splatpack::simplifier {
namespace {

/// A merged splat has about this many probes at most.
constexpr uint32_t kProbesPerSplat = 12;
/// A splat is tested against the probes within this many of its greatest scale. One that may grow looks further.
constexpr float kReachScales = 3;
constexpr float kGrowingReachScales = 4;
/// Bounds on time and memory, for splats that lie on a great many probes.
constexpr size_t kMaxProbesInReach = 2048;
constexpr size_t kMaxProbesOfGrowing = 384;
/// As in the renderers, a splat ends at three standard deviations.
constexpr float kSquaredCutoff = 9;
constexpr float kMaxAlpha = 0.99F;

/// A surface counts as opaque from this optical depth, at which 4% of the light passes.
constexpr float kOpaqueDepth = 3.2F;
/// It may then pass this share of the light that it did, and always `kMinLeak`. A leak is measured at a splat's rim and
/// without that splat, so a whole surface passes about half as much.
constexpr float kShareOfLeak = 0.8F;
constexpr float kMinLeak = 0.012F;
/// The leak that a splat tolerates grows by this factor of the squared difference of colour that it would cover.
constexpr float kContrastWeight = 20;
constexpr float kMaxGrowth = 1.8F;
/// When one side of a splat grows, the point this many standard deviations out on its other side stays in place.
constexpr float kEdgeScales = 1.5F;
/// A splat encloses a probe if it lies within 60° of straight beyond it.
constexpr float kMinEnclosingCosine = 0.5F;
constexpr int kRounds = 5;

/// A line across the surface, through the centre of an original splat.
struct Probe {
  uint32_t owner;
  /// Whether another splat that may grow lies beyond it, as seen from its owner. Otherwise it is not in a gap.
  bool is_enclosed;
  float optical_depth;
  /// What passes the splats that do not grow, and what passes all.
  float fixed_transmittance, transmittance;
};

/// How far a splat has grown along one of its axes. Each side grows by a factor of its own, so that the other can stay
/// where it is, at an outline or an edge between colours.
struct Growth {
  /// Toward the negative end of the axis, and toward the positive.
  std::array<float, 2> sides{1, 1};

  float factor() const { return 0.5F * (sides[0] + sides[1]); }
  /// Of the centre, in the standard deviations that the splat had.
  float shift() const { return 0.5F * kEdgeScales * (sides[1] - sides[0]); }
  /// Restates an offset from the centre, in standard deviations, for the grown splat.
  Float4 apply(Float4 offset) const { return (offset - shift()) * (1 / factor()); }
};

/// Where four probes pass a splat.
struct Crossings {
  std::array<uint32_t, 4> probes;
  /// From its centre along its first two axes, in standard deviations.
  std::array<Float4, 2> offset;
  /// What the distance along its third axis leaves of its opacity, as a share. Zero in a lane that is not used.
  Float4 share;
  /// The squared difference between its colour and that of the original splat.
  Float4 contrast;

  Float4 falloff(const std::array<Growth, 2>& growth = {}) const {
    const Float4 x = growth[0].apply(offset[0]), y = growth[1].apply(offset[1]);
    const Float4 squared = x * x + y * y;
    return select(squared < kSquaredCutoff, share * exp(min(squared, kSquaredCutoff) * -0.5F), 0.0F);
  }
};

/// A splat that may grow.
struct Grower {
  uint32_t splat;
  /// Its crossings end here, and start where those of the one before it end.
  uint32_t end;
  std::array<Growth, 2> growth{};
};

std::array<float, 4> lanesOf(Float4 a) { return std::bit_cast<std::array<float, 4>>(a); }

Vector3 gatherVectors(const SplatTable& splats, const std::array<uint32_t, 4>& four, size_t first) {
  const auto each = [&](size_t i) {
    return Float4(splats.at(four[0], i), splats.at(four[1], i), splats.at(four[2], i), splats.at(four[3], i));
  };
  return {each(first), each(first + 1), each(first + 2)};
}

LocalAxes gatherAxes(const SplatTable& splats, const std::array<uint32_t, 4>& four) {
  const auto [x, y, z] = gatherVectors(splats, four, field::kRotation);
  const std::array<Float4, 4> rotation{x, y, z, gatherVectors(splats, four, field::kRotation + 1).z};
  return LocalAxes::of(rotation.data());
}

class GapCloser {
 public:
  GapCloser(const SplatTable& original, std::span<const Coverage> coverage, SplatTable& merged)
      : original_(original), coverage_(coverage), merged_(merged) {}

  Status run(std::span<const uint32_t> owners) {
    SPLATPACK_TRY(placeProbes(owners));
    if (points_.size() == 0) return {};
    SPLATPACK_TRY(findCrossings());
    for (int round = 0; round < kRounds; ++round) {
      measureTransmittance();
      forEachGrower([&](Grower& grower, std::span<const Crossings> crossings) { grow(grower, crossings); });
    }
    for (const Grower& grower : growers_) applyGrowth(grower);
    return {};
  }

 private:
  /// Takes an even sample of the members of each splat that may grow.
  Status placeProbes(std::span<const uint32_t> owners) {
    struct Tally {
      uint32_t members, credit;
    };
    Buffer<Tally> tallies;
    SPLATPACK_TRY(tallies.allocate(merged_.count()));
    SPLATPACK_TRY(points_.allocate(owners.size()));
    for (const uint32_t owner : owners) ++tallies[owner].members;
    size_t count = 0;
    for (uint32_t splat = 0; splat < owners.size(); ++splat) {
      if (!coverage_[owners[splat]].may_grow) continue;
      auto& [members, credit] = tallies[owners[splat]];
      credit += kProbesPerSplat;
      if (credit < members) continue;
      credit %= members;
      points_[count++] = {vectorAt(original_, splat, field::kPosition), 0, splat};
    }
    points_.shorten(count);
    SPLATPACK_TRY(tree_.build(points_.span()));
    SPLATPACK_TRY(probes_.allocate(count));
    for (size_t i = 0; i < count; ++i) probes_[i] = {owners[points_[i].id], false, 0, 1, 1};
    return {};
  }

  /// Lists the probes that a splat may touch.
  void findProbesNear(uint32_t splat, std::vector<uint32_t>& near) const {
    const bool may_grow = coverage_[splat].may_grow;
    const size_t max_count = may_grow ? kMaxProbesOfGrowing : kMaxProbesInReach;
    const float reach =
        (may_grow ? kGrowingReachScales : kReachScales) * std::ranges::max(vectorAt(merged_, splat, field::kScale));
    near.clear();
    tree_.search(vectorAt(merged_, splat, field::kPosition), reach * reach, [&](uint32_t probe, float) {
      if (near.size() < max_count) near.push_back(probe);
      return near.size() < max_count ? reach * reach : 0;
    });
  }

  /// Measures up to four probes against a splat, and marks those that it encloses.
  Crossings cross(uint32_t splat, std::span<const uint32_t> near) {
    Crossings crossings;
    std::array<uint32_t, 4> members, owners;
    for (size_t lane = 0; lane < 4; ++lane) {
      const uint32_t probe = crossings.probes[lane] = near[std::min(lane, near.size() - 1)];
      members[lane] = points_[probe].id;
      owners[lane] = probes_[probe].owner;
    }
    const auto own = [&](size_t first) { return Vector3::broadcast(vectorAt(merged_, splat, first)); };
    const Vector3 position = gatherVectors(original_, members, field::kPosition);
    const Vector3 scale = own(field::kScale);
    const Float4 size = max(max(scale.x, scale.y), scale.z);
    const Vector3 offset = (position - own(field::kPosition)) * (1.0F / size);

    // The point of each line that is nearest to the splat's centre, in a space where the splat is a unit ball.
    const auto inverse = [&](Float4 side) { return size / max(side, 0.01F * size); };
    const Vector3 to_ball{inverse(scale.x), inverse(scale.y), inverse(scale.z)};
    const LocalAxes axes = gatherAxes(merged_, {splat, splat, splat, splat});
    const Vector3 start = axes.toLocal(offset) * to_ball;
    const Vector3 along = axes.toLocal(gatherAxes(merged_, owners).z) * to_ball;
    const Vector3 nearest = start - along * (dot(start, along) / dot(along, along));
    const Int4 is_used = Int4(0, 1, 2, 3) < static_cast<int32_t>(near.size());
    crossings.offset = {nearest.x, nearest.y};
    crossings.share = select(is_used, exp(min(nearest.z * nearest.z, 4 * kSquaredCutoff) * -0.5F), 0.0F);
    const Vector3 tint = gatherVectors(original_, members, field::kColor) - own(field::kColor);
    crossings.contrast = dot(tint, tint);

    const Vector3 to_owner = (gatherVectors(merged_, owners, field::kPosition) - position) * (1.0F / size);
    const Float4 lengths = sqrt(dot(offset, offset) * dot(to_owner, to_owner));
    const uint32_t enclosed =
        coverage_[splat].may_grow ? laneBits(dot(offset, to_owner) >= kMinEnclosingCosine * lengths) : 0;
    for (size_t lane = 0; lane < 4; ++lane) probes_[crossings.probes[lane]].is_enclosed |= (enclosed >> lane) & 1;
    return crossings;
  }

  Float4 alphaOf(uint32_t splat, Float4 falloff) const {
    return min(falloff * merged_.at(splat, field::kOpacity), kMaxAlpha);
  }

  /// Gives the probes their optical depth and fixed light, and keeps the crossings of the splats that may grow.
  Status findCrossings() {
    std::vector<uint32_t> near;
    size_t count = 0;
    for (uint32_t splat = 0; splat < merged_.count(); ++splat) {
      if (!coverage_[splat].may_grow) continue;
      findProbesNear(splat, near);
      count += (near.size() + 3) / 4;
    }
    SPLATPACK_TRY(crossings_.allocate(count));

    count = 0;
    for (uint32_t splat = 0; splat < merged_.count(); ++splat) {
      const auto [optical_depth, may_grow] = coverage_[splat];
      findProbesNear(splat, near);
      for (size_t first = 0; first < near.size(); first += 4) {
        const Crossings crossings = cross(splat, std::span(near).subspan(first));
        const Float4 falloff = crossings.falloff();
        const auto depths = lanesOf(falloff * optical_depth);
        const auto passed = lanesOf(may_grow ? 1.0F : 1.0F - alphaOf(splat, falloff));
        for (size_t lane = 0; lane < 4; ++lane) {
          probes_[crossings.probes[lane]].optical_depth += depths[lane];
          probes_[crossings.probes[lane]].fixed_transmittance *= passed[lane];
        }
        if (may_grow) crossings_[count++] = crossings;
      }
      if (may_grow) growers_.push_back({splat, static_cast<uint32_t>(count)});
    }
    return {};
  }

  template <typename Visit>
  void forEachGrower(Visit visit) {
    size_t first = 0;
    for (Grower& grower : growers_) {
      visit(grower, crossings_.span().subspan(first, grower.end - first));
      first = grower.end;
    }
  }

  void measureTransmittance() {
    for (Probe& probe : probes_.span()) probe.transmittance = probe.fixed_transmittance;
    forEachGrower([&](const Grower& grower, std::span<const Crossings> all) {
      for (const Crossings& crossings : all) {
        const auto passed = lanesOf(1.0F - alphaOf(grower.splat, crossings.falloff(grower.growth)));
        for (size_t lane = 0; lane < 4; ++lane) probes_[crossings.probes[lane]].transmittance *= passed[lane];
      }
    });
  }

  /// Sums over the probes on one side of a splat, each weighted by how much more of it growth would cover.
  struct SideSums {
    Float4 weight = 0.0F, leak = 0.0F, depth = 0.0F, contrast = 0.0F;
  };

  /// The factor that brings a side's leak toward what is allowed there.
  static float stepFor(const SideSums& sums) {
    const float weight = sumOf(sums.weight);
    if (!(weight > 0) || sumOf(sums.depth) < kOpaqueDepth * weight) return 1;
    const Float4 before = exp(Float4(-std::min(sumOf(sums.depth) / weight, 20.0F)));
    const Float4 tolerance = 1 + kContrastWeight * sumOf(sums.contrast) / weight;
    const Float4 allowed = min(max(before * kShareOfLeak, kMinLeak) * tolerance, 0.5F);
    const Float4 leak = clamp(Float4(sumOf(sums.leak) / weight), 1e-6F, 0.5F);
    // The logarithm of a leak is about proportional to the variances. Neighbours grow too, so this is half the step.
    return sqrt(sqrt(log(allowed) / log(leak))).lane<0>();
  }

  void grow(Grower& grower, std::span<const Crossings> all) const {
    std::array<std::array<SideSums, 2>, 2> sums;
    for (const Crossings& crossings : all) {
      const auto each = [&](auto member) {
        const auto at = [&](size_t lane) { return static_cast<float>(probes_[crossings.probes[lane]].*member); };
        return Float4(at(0), at(1), at(2), at(3));
      };
      const Float4 alpha = alphaOf(grower.splat, crossings.falloff(grower.growth));
      const Float4 leak = each(&Probe::is_enclosed) * each(&Probe::transmittance) / (1.0F - alpha);
      const Float4 depth = each(&Probe::optical_depth);
      for (size_t axis = 0; axis < 2; ++axis) {
        const Float4 offset = grower.growth[axis].apply(crossings.offset[axis]);
        for (size_t side = 0; side < 2; ++side) {
          const Float4 outward = max(side == 0 ? -offset : offset, 0.0F);
          const Float4 weight = alpha * outward * outward;
          SideSums& sum = sums[axis][side];
          sum = {sum.weight + weight, sum.leak + weight * leak, sum.depth + weight * depth,
                 sum.contrast + weight * crossings.contrast};
        }
      }
    }
    for (size_t axis = 0; axis < 2; ++axis) {
      for (size_t side = 0; side < 2; ++side) {
        float& factor = grower.growth[axis].sides[side];
        factor = std::clamp(factor * stepFor(sums[axis][side]), 1.0F, kMaxGrowth);
      }
    }
  }

  void applyGrowth(const Grower& grower) {
    const uint32_t splat = grower.splat;
    const LocalAxes axes = gatherAxes(merged_, {splat, splat, splat, splat});
    for (size_t axis = 0; axis < 2; ++axis) {
      float& scale = merged_.at(splat, field::kScale + axis);
      const Vector3 shift = (axis == 0 ? axes.x : axes.y) * (grower.growth[axis].shift() * scale);
      merged_.at(splat, field::kPosition) += shift.x.lane<0>();
      merged_.at(splat, field::kPosition + 1) += shift.y.lane<0>();
      merged_.at(splat, field::kPosition + 2) += shift.z.lane<0>();
      scale *= grower.growth[axis].factor();
    }
  }

  const SplatTable& original_;
  std::span<const Coverage> coverage_;
  SplatTable& merged_;
  /// The probes' places, whose ids are original splats.
  Buffer<SizedPoint> points_;
  PointTree tree_;
  Buffer<Probe> probes_;
  Buffer<Crossings> crossings_;
  std::vector<Grower> growers_;
};

}  // namespace

Status closeGaps(const SplatTable& original, std::span<const uint32_t> owners, std::span<const Coverage> coverage,
                 SplatTable& merged) {
  return GapCloser(original, coverage, merged).run(owners);
}

}  // namespace splatpack::simplifier
