// Which way is up. Along each axis, the two ends of the subject's columns are compared, and so are the two sides of its
// surfaces, and how firmly it would stand on either end.
#include "survey/up.hpp"

#include <numeric>

#include "survey/ground.hpp"
#include "survey/trend.hpp"

namespace splatpack::survey {
namespace {

/// Fewer splats are no evidence.
constexpr size_t kMinSplats = 500;
constexpr size_t kMinColumnSplats = 6;
/// A direction with a lower score has no evidence for it.
constexpr double kMinScore = 0.65;

/// A splat in a column. Heights run from 0 to 1 over the subject.
struct Entry {
  double height;
  double log_size;
  double log_brightness;
};
using SplatColumn = std::vector<Entry>;

/// The columns that have enough splats, each from the bottom up.
std::vector<SplatColumn> columnsOf(std::span<const Splat> subject, const Matrix3& frame, const Box& box) {
  const int side = std::clamp(static_cast<int>(std::sqrt(static_cast<double>(subject.size()) / 16)), 6, 24);
  const Point3 size = box.size();
  std::vector<SplatColumn> columns(static_cast<size_t>(side) * side);
  for (const Splat& splat : subject) {
    const Point3 offset = multiply(frame, splat.centre()) - box.min;
    const double x = offset[0] / size[0] * side;
    const double z = offset[2] / size[2] * side;
    const double height = offset[1] / size[1];
    if (!(x >= 0 && x < side && z >= 0 && z < side && height > -0.1 && height < 1.1)) continue;
    columns[static_cast<size_t>(x) * side + static_cast<size_t>(z)].push_back(
        {height, logSizeOf(splat), logBrightnessOf(splat)});
  }
  std::erase_if(columns, [](const SplatColumn& column) { return column.size() < kMinColumnSplats; });
  for (SplatColumn& column : columns) std::ranges::stable_sort(column, {}, &Entry::height);
  return columns;
}

/// The largest share of some heights that lie at one level.
double shareAtOneLevel(std::vector<double> heights) {
  constexpr double kLevelThickness = 0.06;
  std::ranges::sort(heights);
  size_t largest = 0;
  for (size_t last = 0, first = 0; last < heights.size(); ++last) {
    while (heights[last] - heights[first] > kLevelThickness) ++first;
    largest = std::max(largest, last - first + 1);
  }
  return static_cast<double>(largest) / static_cast<double>(heights.size());
}

/// The mean of a value over the top quarter of a column, less that over its bottom quarter.
double topLessBottom(const SplatColumn& column, double Entry::* value) {
  const size_t count = std::max<size_t>(2, column.size() / 4);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += column[column.size() - 1 - i].*value - column[i].*value;
  return sum / static_cast<double>(count);
}

/// How far the middle of a column's largest gap is above that of the column, if the gap is room to stand in.
double gapOffset(std::span<const Entry> column) {
  constexpr double kMinGap = 0.3;
  // Less is the thickness of a floor or a lid, and not furniture.
  constexpr double kMinOffset = 0.08;
  double offset = 0;
  double largest = kMinGap;
  for (size_t i = 1; i < column.size(); ++i) {
    const double gap = column[i].height - column[i - 1].height;
    if (gap <= largest) continue;
    largest = gap;
    offset = (column[i].height + column[i - 1].height - column.front().height - column.back().height) / 2;
  }
  return std::abs(offset) < kMinOffset ? 0 : offset;
}

/// Cues that are each above zero if the columns are the right way up, and are about 1 where they are clear.
/// The trends are the upward parts of those of `localTrend`.
std::array<double, 6> cuesOf(const std::vector<SplatColumn>& columns, double size_trend, double brightness_trend,
                             const std::array<double, 2>& stability) {
  const auto count = static_cast<double>(columns.size());
  std::vector<double> bottoms;
  std::vector<double> tops;
  double finer_top = 0;
  double brighter_top = 0;
  double wider_base = 0;
  double tall = 0;
  double gap_offset = 0;
  double gap_spread = 0;
  for (const SplatColumn& column : columns) {
    const size_t strays = column.size() / 20;
    const std::span<const Entry> bulk = std::span(column).subspan(strays, column.size() - 2 * strays);
    bottoms.push_back(bulk.front().height);
    tops.push_back(bulk.back().height);
    finer_top -= topLessBottom(column, &Entry::log_size) / count;
    brighter_top += topLessBottom(column, &Entry::log_brightness) / count;
    wider_base += ((bottoms.back() < 0.15) - (tops.back() > 0.85)) / count;
    tall += (tops.back() - bottoms.back() > 0.5) / count;
    const double offset = gapOffset(bulk);
    gap_offset += offset / count;
    gap_spread += std::abs(offset) / count;
  }
  return {
      // Cameras see tops, so undersides get large splats. The columns of a room are all tall, and show nothing of that.
      1.8 * std::clamp(finer_top, -0.8, 0.8) * (1 - tall) - 15 * std::clamp(size_trend, -0.12, 0.12),
      // Light comes from above.
      2.5 * std::clamp(brighter_top, -0.4, 0.4) + 4 * std::clamp(brightness_trend, -0.12, 0.12),
      // Things rest on a flat base.
      1.5 * (std::clamp(stability[0], 0.0, 0.5) - std::clamp(stability[1], 0.0, 0.5)) * (1 - tall),
      // The ground lies under everything, and few things are as tall as the tallest.
      1.5 * wider_base,
      // The ground is level.
      2 * (shareAtOneLevel(bottoms) - shareAtOneLevel(tops)),
      // A room's furniture stands on its floor.
      0.75 * tall * tall * tall * gap_offset / (gap_spread + 0.01),
  };
}

/// How well the scene stands with `direction` up, and with it down. Clear evidence gives more than 1.
std::array<double, 2> scoresAlong(std::span<const Splat> subject, const Point3& direction, const Point3& size_trend,
                                  const Point3& brightness_trend) {
  // The cosine of 25°. A layer that leans further says little about this direction.
  constexpr double kMinAlignment = 0.9;
  const std::optional<Layer> found = findLayer(subject, direction);
  const Layer layer = found && dot(found->normal, direction) > kMinAlignment ? *found : Layer{direction};
  const Matrix3 frame = levelling(layer.normal);
  const Box box = boxOf(subject, frame, 0.01);
  const Point3 size = box.size();
  // A sheet has no top and no bottom.
  if (std::ranges::min(size) <= 0.005 * box.longestSide()) return {};
  const std::vector<SplatColumn> columns = columnsOf(subject, frame, box);
  if (columns.size() < 8) return {};
  const std::array<double, 2> stability = stabilityOf(subject, frame, std::max(size[0], size[2]));
  const std::array<double, 6> cues =
      cuesOf(columns, dot(size_trend, layer.normal), dot(brightness_trend, layer.normal), stability);
  const double sum = std::accumulate(cues.begin(), cues.end(), 0.0);
  // Up tends to be across a level layer, and along the side that is unlike the other two, as in a room or a statue.
  const double flatness = std::clamp(std::log(std::min(size[0], size[2]) / size[1]), 0.0, 1.0);
  const double tallness = std::clamp(std::log(size[1] / std::max(size[0], size[2])), 0.0, 1.0);
  const double weight = 1 + layer.share + 0.3 * flatness + tallness;
  // The strongest cue counts for half, since any one alone can mislead. A pose that would fall over counts against.
  return {weight * (sum - std::max(0.0, std::ranges::max(cues)) / 2) + std::clamp(stability[0], -0.6, 0.0),
          weight * (-sum + std::min(0.0, std::ranges::min(cues)) / 2) + std::clamp(stability[1], -0.6, 0.0)};
}

/// Right-handed axes with up along +X, -X, +Y, -Y, +Z and -Z.
constexpr std::array<std::string_view, 6> kAxesByUp{"URF", "DRB", "RUB", "RDF", "RFU", "RBD"};

/// In the order of `kAxesByUp`.
std::array<double, 6> scoresOf(std::span<const Splat> subject) {
  std::array<double, 6> scores{};
  if (subject.size() < kMinSplats) return scores;
  const Point3 size_trend = localTrend(subject, logSizeOf);
  const Point3 brightness_trend = localTrend(subject, logBrightnessOf);
  for (size_t axis = 0; axis < 3; ++axis) {
    std::ranges::copy(scoresAlong(subject, kIdentity[axis], size_trend, brightness_trend), &scores[2 * axis]);
  }
  return scores;
}

size_t upOf(std::string_view axes) {
  const size_t axis = axes.find_first_of("UD");
  return 2 * axis + (axes[axis] == 'D');
}

/// The least score at which an unmarked file that is read with `axes` is taken to have `other`. The rarer such files
/// are, the higher it is.
double minScoreFor(std::string_view axes, std::string_view other) {
  // Many SPZ files hold a PLY's numbers.
  if (axes == "RUB" && other == "RDF") return kMinScore;
  // Z is up in what LiDAR scanners and Nerfstudio export.
  if (axes == "RDF" && other == "RFU") return 1;
  // Such an export as an SPZ, with its numbers as they were or turned as a PLY's are.
  if (axes == "RUB" && (other == "RFU" || other == "RBD")) return 2;
  return other == "RUB" ? 1.8 : INFINITY;
}

}  // namespace

UpFinding findUp(std::span<const Splat> subject, const std::string& axes, OtherAxes others) {
  // By how much the best direction must beat the one that the scene has, to turn it.
  constexpr double kClearMargin = 1;
  if (others == OtherAxes::kNone) return {axes};
  const std::array<double, 6> scores = scoresOf(subject);
  const auto is_better = [&](size_t up, double min_margin) { return scores[up] - scores[upOf(axes)] >= min_margin; };
  const size_t best = std::ranges::max_element(scores) - scores.begin();
  if (!is_better(best, kMinScore) || scores[best] < kMinScore) return {axes};
  if (others == OtherAxes::kAny) return {std::string(kAxesByUp[best])};

  // The front of an object is lit and detailed as its top is, so a common convention wins over a rare one that scores a
  // little more.
  std::array<double, 6> excess{};
  for (size_t up = 0; up < excess.size(); ++up) excess[up] = scores[up] - minScoreFor(axes, kAxesByUp[up]);
  const size_t likeliest = std::ranges::max_element(excess) - excess.begin();
  if (excess[likeliest] >= 0 && is_better(likeliest, kClearMargin) && scores[best] - scores[likeliest] < kClearMargin) {
    return {std::string(kAxesByUp[likeliest])};
  }
  return {axes, std::string(kAxesByUp[best])};
}

bool isClearlyUpright(std::span<const Splat> subject, const std::string& axes) {
  const std::array<double, 6> scores = scoresOf(subject);
  return scores[upOf(axes)] >= std::max(kMinScore, std::ranges::max(scores));
}

}  // namespace splatpack::survey
