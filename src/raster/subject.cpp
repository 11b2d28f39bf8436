#include "raster/subject.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace splatpack::raster {
namespace {

constexpr size_t kSamples = 1024;
/// A subject has at least this share of the points, and this many.
constexpr float kLeastShare = 0.1F;
constexpr size_t kLeastPoints = 32;
/// A picture of the subject alone must be this many times as sharp as one of the whole, for as many pixels a splat.
constexpr float kLeastGain = 3;
/// More than that, unless the points outside are this many times as far apart: a guitar's neck is no backdrop.
constexpr float kLeastGainAmongEquals = 10;
constexpr float kSparser = 3;
/// The densest ball cuts off the subject's own extremities, so it is widened.
constexpr float kMargin = 1.5F;
/// Nothing further out or larger than this can be drawn in floats, and its square is still one.
constexpr float kLargest = 1e15F;

std::vector<Point> sampleOf(std::span<const Point> points) {
  const size_t count = std::min(kSamples, points.size());
  const double stride = static_cast<double>(points.size()) / static_cast<double>(count);
  std::vector<Point> sample(count);
  for (size_t i = 0; i < count; ++i) {
    // The jitter keeps the samples from falling in step with a scene that was made on a grid.
    const double jitter = std::fmod(static_cast<double>(i) * 0.618034, 1.0) * (stride - 1);
    sample[i] = points[static_cast<size_t>(static_cast<double>(i) * stride + jitter)];
  }
  return sample;
}

/// Splats are smallest where a capture's cameras looked closest. This is the one in the middle of the smallest quarter.
std::array<float, 3> centreOfDetail(std::span<Point> sample) {
  const auto smallest = sample.first((sample.size() + 3) / 4);
  std::ranges::stable_sort(sample, {}, &Point::size);
  // Among splats of one size, all count.
  const auto fine =
      sample.first(std::ranges::upper_bound(sample, smallest.back().size, {}, &Point::size) - sample.begin());
  std::array<float, 3> median;
  std::vector<float> values(fine.size());
  for (size_t axis = 0; axis < 3; ++axis) {
    std::ranges::transform(fine, values.begin(), [&](const Point& point) { return point.position[axis]; });
    std::ranges::sort(values);
    median[axis] = values[values.size() / 2];
  }
  const auto distance = [&](const Point& point) { return squaredDistance(point.position, median); };
  return std::ranges::min(fine, {}, distance).position;
}

/// The logarithm of the distance from a point to its second nearest among others.
float logSpacing(const Point& point, std::span<const Point> sample) {
  float nearest = INFINITY;
  float second = INFINITY;
  for (const Point& other : sample) {
    const float distance = squaredDistance(point.position, other.position);
    if (distance >= second || &other == &point) continue;
    second = std::max(nearest, distance);
    nearest = std::min(nearest, distance);
  }
  return 0.5F * std::log(second + 1e-30F);
}

/// The radius about `centre` that holds the subject, if there is one within `whole`.
std::optional<float> radiusOfDetail(std::span<Point> sample, const std::array<float, 3>& centre, float whole) {
  const auto radius_of = [&](const Point& p) { return std::sqrt(squaredDistance(p.position, centre)) + p.size; };
  std::ranges::stable_sort(sample, {}, radius_of);
  // The sums over the nearest 0, 1, 2… points.
  std::vector<float> spacings(sample.size() + 1);
  for (size_t i = 0; i < sample.size(); ++i) spacings[i + 1] = spacings[i] + logSpacing(sample[i], sample);
  const auto mean_spacing = [&](size_t first, size_t end) {
    return first < end ? (spacings[end] - spacings[first]) / static_cast<float>(end - first) : INFINITY;
  };

  std::optional<float> best;
  float best_worth = 0;
  for (size_t count = kLeastPoints; count <= sample.size(); ++count) {
    const float share = static_cast<float>(count) / static_cast<float>(sample.size());
    const float radius = radius_of(sample[count - 1]);
    if (share < kLeastShare || radius == 0) continue;
    const float gain = whole / radius * std::sqrt(share);
    const size_t inside = std::ranges::upper_bound(sample, kMargin * radius, {}, radius_of) - sample.begin();
    const bool is_denser = mean_spacing(inside, sample.size()) - mean_spacing(0, count) > std::log(kSparser);
    if (gain < (is_denser ? kLeastGain : kLeastGainAmongEquals) || share * std::log(gain) <= best_worth) continue;
    best_worth = share * std::log(gain);
    best = kMargin * radius;
  }
  return best;
}

}  // namespace

Result<std::span<Point>> visiblePoints(const SplatTable& splats, Buffer<Point>& points) {
  SPLATPACK_TRY(points.allocate(splats.count()));
  size_t count = 0;
  for (uint32_t splat = 0; splat < splats.count(); ++splat) {
    Point point{{}, 0, splat};
    bool visible = splats.at(splat, field::kOpacity) > 0;
    for (size_t axis = 0; axis < 3; ++axis) {
      point.position[axis] = splats.at(splat, field::kPosition + axis);
      point.size = std::max(point.size, std::abs(splats.at(splat, field::kScale + axis)));
      visible = visible && std::abs(point.position[axis]) < kLargest;
    }
    if (visible && point.size < kLargest) points[count++] = point;
  }
  return points.span().first(count);
}

size_t longestAxis(std::span<const Point> points) {
  Float4 low = Float4::load(&points[0]);
  Float4 high = low;
  for (const Point& point : points) {
    low = min(low, Float4::load(&point));
    high = max(high, Float4::load(&point));
  }
  std::array<float, 4> sides;
  (high - low).store(sides.data());
  return static_cast<size_t>(std::max_element(sides.begin(), sides.begin() + 3) - sides.begin());
}

Subject splitOffSubject(std::span<Point> points) {
  if (points.empty()) return {};
  std::vector<Point> sample = sampleOf(points);
  Subject subject{centreOfDetail(sample), 0, points.size()};
  const auto distance = [&](const Point& point) { return std::sqrt(squaredDistance(point.position, subject.centre)); };
  for (const Point& point : points) subject.radius = std::max(subject.radius, distance(point));

  const std::optional<float> radius = radiusOfDetail(sample, subject.centre, subject.radius);
  if (!radius) return subject;
  subject.radius = *radius;
  const auto outside = std::ranges::partition(points, [&](const Point& p) { return distance(p) <= subject.radius; });
  subject.count -= outside.size();
  return subject;
}

Subject findSubject(std::span<Point> points) {
  Subject subject = splitOffSubject(points);
  for (size_t outer = points.size(); subject.count < outer;) {
    outer = subject.count;
    const Subject inner = splitOffSubject(points.first(outer));
    if (static_cast<float>(inner.count) >= kLeastShare * static_cast<float>(points.size())) subject = inner;
  }
  return subject;
}

}  // namespace splatpack::raster
