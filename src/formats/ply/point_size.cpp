#include "formats/ply/point_size.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/simd_math.hpp"
#include "formats/ply/row_walker.hpp"

namespace splatpack::ply {
namespace {

constexpr size_t kMaxSampled = 1 << 19;
constexpr size_t kMaxQueries = 512;
/// On a surface, the distance to the third neighbour is the same for a grid and for random points of equal density.
constexpr size_t kNearestKept = 3;
/// ln 0.6. Splats of 0.6 times the spacing leave about 5% of the light between them.
constexpr float kLogSizeOverSpacing = -0.51F;
/// ln 0.01, for a cloud that has no two distinct points.
constexpr float kLonePointLogScale = -4.60517019F;

/// A file's first points, by axis. They are relative to the very first, so that map coordinates keep their digits.
struct Points {
  std::array<std::vector<float>, 3> axes;
  /// How many rows were read, including those that are not finite.
  size_t rows = 0;

  size_t size() const { return axes[0].size(); }
};

Points readPoints(const Header& header, const Element& vertex, Bytes body) {
  const bool is_last = body.size() < kPointSampleBytes;
  RowWalker walker(header);
  std::vector<double> values;
  const auto read_row = [&](const Element& element) {
    values.resize(element.properties.size());
    const Result<bool> whole = walker.walk(element, body, is_last, values);
    return whole && *whole;
  };
  for (const Element* element = header.elements.data(); element != &vertex; ++element) {
    for (uint64_t row = 0; row < element->count && !element->properties.empty(); ++row) {
      if (!read_row(*element)) return {};
    }
  }

  const std::array properties{vertex.find("x"), vertex.find("y"), vertex.find("z")};
  if (std::ranges::count(properties, nullptr) > 0) return {};
  Points points;
  std::array<double, 3> origin{};
  for (; points.rows < std::min<uint64_t>(vertex.count, kMaxSampled) && read_row(vertex); ++points.rows) {
    std::array<double, 3> point;
    for (size_t axis = 0; axis < 3; ++axis) point[axis] = values[properties[axis] - vertex.properties.data()];
    // Within this bound, no squared distance overflows.
    if (!std::ranges::all_of(point, [](double value) { return std::fabs(value) < 1e18; })) continue;
    if (points.size() == 0) origin = point;
    for (size_t axis = 0; axis < 3; ++axis) points.axes[axis].push_back(static_cast<float>(point[axis] - origin[axis]));
  }
  return points;
}

/// Finds the nearest neighbours of one point by brute force. Points that coincide with it are not its neighbours.
class NeighbourSearch {
 public:
  NeighbourSearch(const Points& points, size_t query) : points_(points), query_(query) { nearest_.fill(kInfinity); }

  /// Goes on up to point `end`. Returns the logarithm of the distance to the last neighbour, or nothing if it has none.
  std::optional<float> logSpacingAmong(size_t end) {
    const auto& [x, y, z] = points_.axes;
    for (; next_ < end; ++next_) {
      const float dx = x[next_] - x[query_];
      const float dy = y[next_] - y[query_];
      const float dz = z[next_] - z[query_];
      const float squared = dx * dx + dy * dy + dz * dz;
      if (squared >= nearest_.back() || !std::isnormal(squared)) continue;
      nearest_.back() = squared;
      std::ranges::sort(nearest_);
    }
    const auto found = std::ranges::find(nearest_, kInfinity) - nearest_.begin();
    if (found == 0) return std::nullopt;
    return log(Float4(nearest_[found - 1])).lane<0>() / 2;
  }

 private:
  const Points& points_;
  size_t query_;
  size_t next_ = 0;
  /// Squared distances, nearest first.
  std::array<float, kNearestKept> nearest_;
};

}  // namespace

float findPointLogScale(const Header& header, Bytes body) {
  const Element* vertex = header.find("vertex");
  const Points points = vertex != nullptr ? readPoints(header, *vertex, body) : Points{};
  const size_t quarter = points.size() / 4;
  const size_t queries = std::min(points.size(), kMaxQueries);
  std::vector<float> log_spacings;
  std::vector<float> log_falls;
  for (size_t i = 0; i < queries; ++i) {
    const size_t query = i * points.size() / queries;
    NeighbourSearch search(points, query);
    const std::optional<float> early = query < quarter ? search.logSpacingAmong(quarter) : std::nullopt;
    const std::optional<float> whole = search.logSpacingAmong(points.size());
    if (whole) log_spacings.push_back(*whole);
    if (early) log_falls.push_back(*early - *whole);
  }
  if (log_spacings.empty()) return kLonePointLogScale;
  const auto middle = log_spacings.begin() + static_cast<ptrdiff_t>(log_spacings.size() / 2);
  std::ranges::nth_element(log_spacings, middle);

  // The rows that were not read either fill in between these points, as in a shuffled file, or lie elsewhere, as in a
  // scan. How far the spacing fell from the first quarter of the sample to all of it tells which.
  float log_fall = 0;
  for (const float one : log_falls) log_fall += one / static_cast<float>(log_falls.size());
  const float power = std::clamp(log_fall / (2 * std::numbers::ln2_v<float>), 0.0F, 0.5F);
  const float log_growth = log(Float4(static_cast<float>(vertex->count) / static_cast<float>(points.rows))).lane<0>();
  return *middle - power * log_growth + kLogSizeOverSpacing;
}

}  // namespace splatpack::ply
