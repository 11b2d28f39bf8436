#include "simplify/cells.hpp"

#include <algorithm>
#include <cmath>

#include "spatial/split.hpp"

namespace splatpack::simplifier {
namespace {

/// Fewer points than this are not worth a region of their own.
constexpr size_t kMinPointsToSplit = 256;

struct PointGroup {
  std::span<SizedPoint> points;
  /// Zero for a new region, until its own subject has been split off.
  float unit = 0;
};

/// The geometric mean of the sizes that are not zero.
float typicalSize(std::span<const SizedPoint> points) {
  const size_t stride = points.size() / 4096 | 1;
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < points.size(); i += stride) {
    if (points[i].size < 1e-20F) continue;
    sum += std::log(double{points[i].size});
    ++count;
  }
  return count > 0 ? static_cast<float>(std::exp(sum / count)) : 1.0F;
}

}  // namespace

std::vector<Cell> cutIntoCells(std::span<SizedPoint> points, size_t max_splats) {
  std::vector<Cell> cells;
  // The first part is the last here.
  std::vector<PointGroup> waiting;
  if (!points.empty()) waiting.push_back({points});
  const auto split = [&](std::span<SizedPoint> whole, size_t count, float unit) {
    waiting.push_back({whole.subspan(count), unit});
    waiting.push_back({whole.first(count), unit});
  };

  while (!waiting.empty()) {
    auto [part, unit] = waiting.back();
    waiting.pop_back();
    if (unit == 0) {
      const size_t inside = part.size() < kMinPointsToSplit ? part.size() : splitOffSubject(part).count;
      if (inside < part.size()) {
        split(part, inside, 0);
        continue;
      }
      unit = typicalSize(part);
    }
    const size_t pieces = (part.size() + max_splats - 1) / max_splats;
    if (pieces > 1) {
      const auto count = static_cast<size_t>(uint64_t{part.size()} * (pieces / 2) / pieces);
      splitLongestSide(part, count);
      split(part, count, unit);
      continue;
    }
    std::ranges::sort(part, {}, &SizedPoint::id);
    cells.push_back({static_cast<uint32_t>(part.data() + part.size() - points.data()), unit});
  }
  return cells;
}

}  // namespace splatpack::simplifier
