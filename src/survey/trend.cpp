#include "survey/trend.hpp"

namespace splatpack::survey {
namespace {

/// The trend within the cubes of one grid. There is a value for each splat.
Point3 trendInCells(std::span<const Splat> splats, std::span<const double> values, const Point3& origin, double side) {
  // Smaller differences than this are rounding.
  constexpr double kMinDeviation = 0.05;
  // The weight of cells that show no trend, which keeps a small scene's noise from counting.
  constexpr double kPriorWeight = 300;
  struct Member {
    Point3 cell, centre;
    double value;
  };
  std::vector<Member> members;
  for (const Splat& splat : splats) {
    const Point3 at = (splat.centre() - origin) * (1 / side);
    members.push_back({{std::floor(at[0]), std::floor(at[1]), std::floor(at[2])}, at, values[members.size()]});
  }
  std::ranges::stable_sort(members, {}, &Member::cell);

  Point3 trend{};
  double total = kPriorWeight;
  for (std::span<const Member> rest = members; !rest.empty();) {
    const std::span<const Member> cell = std::ranges::equal_range(rest, rest.front().cell, {}, &Member::cell);
    rest = rest.subspan(cell.size());
    const auto count = static_cast<double>(cell.size());
    Point3 mean_centre{};
    double mean_value = 0;
    for (const Member& member : cell) {
      mean_centre = mean_centre + member.centre * (1 / count);
      mean_value += member.value / count;
    }
    Point3 covariance{};
    double spread = 1e-12;
    double variance = count * kMinDeviation * kMinDeviation;
    for (const Member& member : cell) {
      const Point3 offset = member.centre - mean_centre;
      covariance = covariance + offset * (member.value - mean_value);
      spread += dot(offset, offset);
      variance += (member.value - mean_value) * (member.value - mean_value);
    }
    // Detailed parts count for more, but do not outweigh all the rest.
    const double weight = std::sqrt(count - 1);
    trend = trend + covariance * (weight / std::sqrt(spread * variance));
    total += weight;
  }
  return trend * (1 / total);
}

}  // namespace

double logSizeOf(const Splat& splat) { return std::log(splat.coverage() / splat.opacity + 1e-60) / 2; }

double logBrightnessOf(const Splat& splat) { return std::log(splat.brightness() + 0.1); }

Point3 localTrend(std::span<const Splat> splats, double (*value_of)(const Splat&)) {
  const double cells_across = std::clamp(std::sqrt(static_cast<double>(splats.size())) / 7, 8.0, 24.0);
  const double side = length(boxOf(splats, kIdentity, 0.01).size()) / cells_across;
  if (side == 0) return {};
  std::vector<double> values(splats.size());
  std::ranges::transform(splats, values.begin(), value_of);
  // Three grids even out where the borders fall. None has one at the median, where it would part a ground's two sides.
  const Point3 median = boxOf(splats, kIdentity, 0.5).min;
  Point3 sum{};
  for (const double shift : {1.0 / 6, 0.5, 5.0 / 6}) {
    sum = sum + trendInCells(splats, values, median - Point3{side, side, side} * shift, side);
  }
  return sum * (1.0 / 3);
}

}  // namespace splatpack::survey
