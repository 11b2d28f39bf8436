#include "survey/subject.hpp"

#include "spatial/subject.hpp"

namespace splatpack::survey {

bool Box::contains(const Point3& point) const {
  const auto is_within = [&](size_t axis) { return point[axis] >= min[axis] && point[axis] <= max[axis]; };
  return is_within(0) && is_within(1) && is_within(2);
}

std::vector<Splat> subjectOf(std::span<const Splat> by_count) {
  std::vector<SizedPoint> points;
  for (const Splat& splat : by_count) {
    points.push_back({splat.position, splat.sortedScale()[2], static_cast<uint32_t>(points.size())});
  }
  const Subject subject = findSubject(points);
  std::vector<Splat> inside;
  for (const Splat& splat : by_count) {
    if (std::sqrt(squaredDistance(splat.position, subject.centre)) <= subject.radius) inside.push_back(splat);
  }
  return inside;
}

Box boxOf(std::span<const Splat> splats, const Matrix3& frame, double tail) {
  Box box;
  std::vector<double> values(splats.size());
  for (size_t axis = 0; axis < 3; ++axis) {
    std::ranges::transform(splats, values.begin(),
                           [&](const Splat& splat) { return dot(frame[axis], splat.centre()); });
    box.min[axis] = quantile(values, tail);
    box.max[axis] = quantile(values, 1 - tail);
  }
  return box;
}

double maxCountedCoverage(std::span<const Splat> splats) {
  std::vector<double> values(splats.size());
  std::ranges::transform(splats, values.begin(), &Splat::coverage);
  return quantile(values, 0.9);
}

}  // namespace splatpack::survey
