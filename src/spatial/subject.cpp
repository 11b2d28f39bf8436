#include "spatial/subject.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "spatial/split.hpp"

namespace splatpack {
namespace {

constexpr size_t kSamples = 1024;
/// A subject has at least this fraction of the points, and at least `kMinPoints` of them.
constexpr float kMinShare = 0.1F;
constexpr size_t kMinPoints = 32;
/// With the same number of pixels for each splat, a picture of the subject alone must be this many times as sharp as
/// one of the whole scene.
constexpr float kMinGain = 3;
/// The higher gain is required unless the points outside are `kSparser` times as far apart. That keeps a guitar's neck
/// from being taken for a backdrop.
constexpr float kMinGainAmongEquals = 10;
constexpr float kSparser = 3;
/// The densest ball cuts off the subject's own extremities, so it is widened.
constexpr float kMargin = 1.5F;

/// Computes in doubles, since `logf` differs in its last bit from one C library to another.
float naturalLog(float value) { return static_cast<float>(std::log(double{value})); }

std::vector<SizedPoint> sampleOf(std::span<const SizedPoint> points) {
  const size_t count = std::min(kSamples, points.size());
  const double stride = static_cast<double>(points.size()) / static_cast<double>(count);
  std::vector<SizedPoint> sample(count);
  for (size_t i = 0; i < count; ++i) {
    // The jitter keeps the samples from falling in step with a scene that was made on a grid.
    const double jitter = std::fmod(static_cast<double>(i) * 0.618034, 1.0) * (stride - 1);
    sample[i] = points[static_cast<size_t>(static_cast<double>(i) * stride + jitter)];
  }
  return sample;
}

/// Returns the point nearest to the median of the smallest quarter of the splats. Splats are smallest where the
/// capture's cameras looked closest.
std::array<float, 3> centreOfDetail(std::span<SizedPoint> sample) {
  const auto smallest = sample.first((sample.size() + 3) / 4);
  std::ranges::stable_sort(sample, {}, &SizedPoint::size);
  // Include all splats that tie in size with the largest of that quarter.
  const auto fine =
      sample.first(std::ranges::upper_bound(sample, smallest.back().size, {}, &SizedPoint::size) - sample.begin());
  std::array<float, 3> median;
  std::vector<float> values(fine.size());
  for (size_t axis = 0; axis < 3; ++axis) {
    std::ranges::transform(fine, values.begin(), [&](const SizedPoint& point) { return point.at[axis]; });
    std::ranges::sort(values);
    median[axis] = values[values.size() / 2];
  }
  const auto distance = [&](const SizedPoint& point) { return squaredDistance(point.at, median); };
  return std::ranges::min(fine, {}, distance).at;
}

/// The logarithm of the distance from a point to its second nearest among others.
float logSpacing(const SizedPoint& point, std::span<const SizedPoint> sample) {
  float nearest = INFINITY;
  float second = INFINITY;
  for (const SizedPoint& other : sample) {
    const float distance = squaredDistance(point.at, other.at);
    if (distance >= second || &other == &point) continue;
    second = std::max(nearest, distance);
    nearest = std::min(nearest, distance);
  }
  return 0.5F * naturalLog(second + 1e-30F);
}

/// The radius about `centre` that holds the subject, if there is one within `whole`.
std::optional<float> radiusOfDetail(std::span<SizedPoint> sample, const std::array<float, 3>& centre, float whole) {
  const auto radius_of = [&](const SizedPoint& p) { return std::sqrt(squaredDistance(p.at, centre)) + p.size; };
  std::ranges::stable_sort(sample, {}, radius_of);
  // Prefix sums of the log spacings, with the nearest points first.
  std::vector<float> spacings(sample.size() + 1);
  for (size_t i = 0; i < sample.size(); ++i) spacings[i + 1] = spacings[i] + logSpacing(sample[i], sample);
  const auto mean_spacing = [&](size_t first, size_t end) {
    return first < end ? (spacings[end] - spacings[first]) / static_cast<float>(end - first) : INFINITY;
  };

  std::optional<float> best;
  float best_score = 0;
  for (size_t count = kMinPoints; count <= sample.size(); ++count) {
    const float share = static_cast<float>(count) / static_cast<float>(sample.size());
    const float radius = radius_of(sample[count - 1]);
    if (share < kMinShare || radius == 0) continue;
    const float gain = whole / radius * std::sqrt(share);
    const size_t inside = std::ranges::upper_bound(sample, kMargin * radius, {}, radius_of) - sample.begin();
    const bool is_denser = mean_spacing(inside, sample.size()) - mean_spacing(0, count) > naturalLog(kSparser);
    if (gain < (is_denser ? kMinGain : kMinGainAmongEquals) || share * naturalLog(gain) <= best_score) continue;
    best_score = share * naturalLog(gain);
    best = kMargin * radius;
  }
  return best;
}

}  // namespace

Subject splitOffSubject(std::span<SizedPoint> points) {
  if (points.empty()) return {};
  std::vector<SizedPoint> sample = sampleOf(points);
  Subject subject{centreOfDetail(sample), 0, points.size()};
  const auto distance = [&](const SizedPoint& point) { return std::sqrt(squaredDistance(point.at, subject.centre)); };
  for (const SizedPoint& point : points) subject.radius = std::max(subject.radius, distance(point));

  const std::optional<float> radius = radiusOfDetail(sample, subject.centre, subject.radius);
  if (!radius) return subject;
  subject.radius = *radius;
  subject.count = moveToFront(points, [&](const SizedPoint& p) { return distance(p) <= subject.radius; });
  return subject;
}

Subject findSubject(std::span<SizedPoint> points) {
  Subject subject = splitOffSubject(points);
  for (size_t outer = points.size(); subject.count < outer;) {
    outer = subject.count;
    const Subject inner = splitOffSubject(points.first(outer));
    if (static_cast<float>(inner.count) >= kMinShare * static_cast<float>(points.size())) subject = inner;
  }
  return subject;
}

}  // namespace splatpack
