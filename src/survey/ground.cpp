#include "survey/ground.hpp"

#include <numbers>

namespace splatpack::survey {
namespace {

constexpr size_t kMaxPoints = 4096;
/// A layer's thickness, as a part of the subject's radius.
constexpr double kThickness = 0.02;
/// A layer holds at least this share of the surfaces.
constexpr double kMinShare = 0.06;

/// Some of a subject's splats, for measuring its layers.
class Layers {
 public:
  explicit Layers(std::span<const Splat> subject) {
    const Box box = boxOf(subject, kIdentity, 0.02);
    centre_ = box.centre();
    radius_ = length(box.size()) / 2;
    if (radius_ == 0) return;
    const double max_coverage = maxCountedCoverage(subject);
    for (const Splat& splat : randomPick(subject, kMaxPoints)) {
      const Point3 offset = (splat.centre() - centre_) * (1 / radius_);
      if (length(offset) >= kReach || splat.coverage() == 0) continue;
      points_.push_back({offset, std::min(splat.coverage(), max_coverage)});
      total_ += points_.back().weight;
    }
  }

  bool isEmpty() const { return total_ == 0; }

  /// The share of the surfaces in each slab across `normal`. Each slab overlaps the next by half.
  std::vector<double> profile(const Point3& normal, double thickness) const {
    std::vector<double> shares(static_cast<size_t>(4 * kReach / thickness) + 3);
    for (const auto& [offset, weight] : points_) {
      const auto slab = static_cast<size_t>((dot(offset, normal) + kReach) * 2 / thickness);
      shares[slab] += weight / total_;
      shares[slab + 1] += weight / total_;
    }
    return shares;
  }

  double densest(const Point3& normal, double thickness) const { return std::ranges::max(profile(normal, thickness)); }

  /// High where the surfaces crowd into few slabs. A floor and its ceiling both add to it.
  double sharpness(const Point3& normal, double thickness) const {
    double sum = 0;
    for (const double share : profile(normal, thickness)) sum += share * share * share;
    return sum;
  }

  /// The median height of the points in a slab of `profile`, in the scene's units.
  double heightOf(size_t slab, const Point3& normal) const {
    std::vector<double> heights;
    for (const Point3& offset : pointsIn(slab, normal)) heights.push_back(dot(offset, normal));
    return dot(centre_, normal) + radius_ * quantile(heights, 0.5);
  }

  /// The normal of the plane that fits the points of the densest slab best, by least squares.
  Point3 fitted(const Point3& normal) const {
    const std::vector<double> shares = profile(normal, kThickness);
    const std::vector<Point3> points = pointsIn(std::ranges::max_element(shares) - shares.begin(), normal);
    const Matrix3 axes = picture::cameraAxes(normal);
    Point3 mean{};
    for (const Point3& point : points) mean = mean + point * (1 / static_cast<double>(points.size()));
    Matrix3 moments{};
    for (const Point3& point : points) {
      const Point3 local = multiply(axes, point - mean);
      for (size_t row = 0; row < 2; ++row) moments[row] = moments[row] + local * local[row];
    }
    const Point3 fit = cross(moments[0], moments[1]);
    return fit[2] > 0 ? normalized(multiply(transposed(axes), fit)) : normal;
  }

 private:
  /// In radii.
  static constexpr double kReach = 1.5;

  struct WeightedPoint {
    Point3 offset;
    double weight;
  };

  std::vector<Point3> pointsIn(size_t slab, const Point3& normal) const {
    const double middle = static_cast<double>(slab) * kThickness / 2 - kReach;
    std::vector<Point3> inside;
    for (const WeightedPoint& point : points_) {
      if (std::abs(dot(point.offset, normal) - middle) <= 0.51 * kThickness) inside.push_back(point.offset);
    }
    return inside;
  }

  Point3 centre_{};
  double radius_ = 0;
  std::vector<WeightedPoint> points_;
  double total_ = 0;
};

/// `direction` after it has leant by two slopes.
Point3 tilted(const Point3& direction, double first, double second) {
  const Matrix3 axes = picture::cameraAxes(direction);
  return normalized(direction + axes[0] * first + axes[1] * second);
}

/// The centres of splats that are drawn with a chance in proportion to the area that they cover.
std::vector<Point3> pointsOnSurfaces(std::span<const Splat> subject, size_t count) {
  // A plain surface has splats that are far larger than most, but a blob of haze must not be all of it.
  const double max_coverage = 8 * maxCountedCoverage(subject);
  const auto area_of = [&](const Splat& splat) { return std::min(splat.coverage(), max_coverage) + 1e-60; };
  double total = 0;
  for (const Splat& splat : subject) total += area_of(splat);
  std::vector<Point3> points;
  double passed = 0;
  for (const Splat& splat : subject) {
    passed += area_of(splat) / total * static_cast<double>(count);
    while (static_cast<double>(points.size()) + 0.5 < passed) points.push_back(splat.centre());
  }
  return points;
}

}  // namespace

std::optional<Layer> findLayer(std::span<const Splat> subject, const Point3& direction) {
  // A layer stands out if it holds this many times as much as any slab at a slope of `kOffSlope` to it.
  constexpr double kMinContrast = 1.6;
  constexpr double kOffSlope = 0.25;
  constexpr double kFirstStep = 0.1;
  constexpr int kRounds = 5;
  const Layers layers(subject);
  if (layers.isEmpty()) return std::nullopt;

  // A coarse search of the whole cone, and then ever finer ones round the best.
  Point3 best = direction;
  double step = kFirstStep;
  for (int round = 0; round < kRounds; ++round, step /= 2) {
    const int reach = round == 0 ? 7 : 1;
    const double thickness = std::max(kThickness, step / 2);
    const Point3 around = best;
    double best_sharpness = layers.sharpness(best, thickness);
    for (int i = -reach; i <= reach; ++i) {
      for (int k = -reach; k <= reach; ++k) {
        if (i * i + k * k > reach * reach + 1) continue;
        const Point3 normal = tilted(around, i * step, k * step);
        const double sharpness = layers.sharpness(normal, thickness);
        if (sharpness <= best_sharpness) continue;
        best_sharpness = sharpness;
        best = normal;
      }
    }
  }
  best = layers.fitted(layers.fitted(best));

  const double share = layers.densest(best, kThickness);
  double off = 0;
  for (const double slope : {-kOffSlope, kOffSlope}) {
    for (const Point3& normal : {tilted(best, slope, 0), tilted(best, 0, slope)}) {
      off = std::max(off, layers.densest(normal, kThickness));
    }
  }
  if (share < kMinShare || share < kMinContrast * off) return std::nullopt;
  return Layer{best, share};
}

double findGroundHeight(std::span<const Splat> subject, const Point3& up) {
  // A layer with more than this share of the surfaces under it is a table or a roof.
  constexpr double kMaxUnder = 0.15;
  const Layers layers(subject);
  const std::vector<double> shares = layers.profile(up, kThickness);
  size_t best = 0;
  double under = 0;
  for (size_t slab = 0; slab < shares.size() && under < kMaxUnder; ++slab) {
    if (shares[slab] > shares[best]) best = slab;
    if (slab > 1) under += shares[slab - 2] / 2;
  }
  return shares[best] >= kMinShare ? layers.heightOf(best, up) : boxOf(subject, levelling(up), 0.002).min[1];
}

std::array<double, 2> stabilityOf(std::span<const Splat> subject, const Matrix3& frame, double width) {
  // The subject is tipped by this slope. That lifts its centre of mass by the slope times the distance to the edge.
  constexpr double kSlope = 0.3;
  constexpr int kDirections = 8;
  // This share of the surfaces may be strays.
  constexpr double kStrays = 0.005;
  // A plain base has few splats, so they are drawn by their size.
  const std::vector<Point3> points = pointsOnSurfaces(subject, 4096);
  Point3 centre{};
  for (const Point3& point : points) centre = centre + point * (1 / static_cast<double>(points.size()));
  std::vector<double> values(points.size());
  const auto reach = [&](const Point3& direction) {
    std::ranges::transform(points, values.begin(), [&](const Point3& point) { return dot(point - centre, direction); });
    return quantile(values, 1 - kStrays);
  };
  const auto standing_on = [&](const Point3& down) {
    double min_reach = INFINITY;
    for (int i = 0; i < kDirections; ++i) {
      const double angle = 2 * std::numbers::pi * i / kDirections;
      min_reach = std::min(min_reach, reach(down + (frame[0] * std::cos(angle) + frame[2] * std::sin(angle)) * kSlope));
    }
    return (min_reach - reach(down)) / kSlope / (width / 2);
  };
  return {standing_on(frame[1] * -1), standing_on(frame[1])};
}

Matrix3 levelling(const Point3& up) {
  if (up[1] < -1 + 1e-9) return rotationMatrix({1, 0, 0, 0});
  return rotationMatrix({-up[2], 0, up[0], 1 + up[1]});
}

}  // namespace splatpack::survey
