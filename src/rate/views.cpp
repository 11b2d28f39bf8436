#include "rate/views.hpp"

#include <numbers>

#include "picture/camera.hpp"
#include "simplify/view_sampler.hpp"
#include "survey/survey.hpp"

namespace splatpack::rate {
namespace {

using picture::operator+;
using picture::operator-;
using picture::operator*;

/// The side of a comparison's default pictures. Smaller pictures stand for one of this size, with its blur.
constexpr float kFullSide = 768;
constexpr uint32_t kMinTiles = 4;
/// Splats behind this much transmittance hardly matter, and ending there saves time.
constexpr float kMinTransmittance = 0.004F;

struct ViewList {
  /// None has the seed of a comparison's default cameras, which so judges a result from views that it never had.
  uint32_t seed;
  /// A view in a place shows only a small part of it, so a place has more.
  uint32_t count_for_object, count_for_place;
  uint32_t max_side;
  /// Whether an object is seen only from its radius, looking at its centre.
  bool is_only_close = false;
};

constexpr ViewList kWeighing{21, 36, 144, 320};
constexpr ViewList kFitting{22, 96, 192, 384};
constexpr ViewList kScoring{23, 20, 40, 192, true};

class ViewChooser {
 public:
  ViewChooser(const survey::Sample& sample, const std::string& axes, Appearance appearance)
      : survey_(sample, {axes, survey::OtherAxes::kAny}),
        settings_{survey_.upright(), appearance.antialiased, appearance.linear_color} {}

  bool isPlace() const { return survey_.isPlace(); }

  /// The survey's views. Three in four are moved and turned, since visitors do not stand just where it expects.
  std::vector<View> choose(const ViewList& list, uint64_t splats) const {
    // A small scene has large splats, so a few pixels for each are enough.
    const auto tiles = static_cast<uint32_t>(2 * std::sqrt(static_cast<double>(splats)) / kTileSide);
    const uint32_t side = std::min(std::max(tiles, kMinTiles) * kTileSide, list.max_side);
    const uint32_t count = isPlace() ? list.count_for_place : list.count_for_object;
    // Round an object, the first of each pair is far and the second is close.
    const std::vector<Camera> pairs = survey_.viewpoints(2 * size_t{count}, list.seed);
    std::vector<View> views;
    for (uint32_t i = 0; i < count; ++i) {
      Camera camera = pairs[2 * i + (list.is_only_close || i % 3 != 0)];
      if (!isPlace()) setRise(2 * simplifier::spread(i + list.seed, std::numbers::sqrt3) - 1, camera);
      if (i % 4 != 0 && (isPlace() || !list.is_only_close)) vary(list.seed + 100, i, camera);
      View& view = views.emplace_back(picture::viewOf(camera, settings_, {side, side}));
      view.blur_share = static_cast<float>(side * side) / (kFullSide * kFullSide);
      view.min_transmittance = kMinTransmittance;
    }
    return views;
  }

 private:
  /// The survey's cameras keep near the horizon, but a visitor can turn an object any way. So this moves a camera up or
  /// down round its target. Rises that are even from -1 to 1 cover the sphere evenly.
  static void setRise(double rise, Camera& camera) {
    const Point3 offset = camera.position - camera.target.value_or(Point3{});
    const Point3 level = picture::normalized({offset[0], 0, offset[2]}) * std::sqrt(1 - rise * rise);
    camera.position = camera.position - offset + Point3{level[0], rise, level[2]} * picture::length(offset);
  }

  void vary(uint32_t seed, uint32_t index, Camera& camera) const {
    uint32_t drawn = 8 * index;
    const auto random_offset = [&] {
      Point3 offset;
      for (double& value : offset) value = 2 * survey::randomUnit(seed, drawn++) - 1;
      return offset;
    };
    const Point3 target = camera.target.value_or(Point3{});
    const double distance = picture::length(target - camera.position);
    if (isPlace()) {
      camera.position = camera.position + random_offset() * (0.2 * survey_.eyeHeight());
      const Point3 heading = random_offset();
      camera.target = camera.position + Point3{heading[0], 0.8 * heading[1], heading[2]} * distance;
    } else {
      camera.position = camera.position + random_offset() * (0.1 * distance);
      camera.target = target + random_offset() * (0.15 * distance);
    }
  }

  survey::Survey survey_;
  picture::DrawSettings settings_;
};

}  // namespace

Views chooseViews(const survey::Sample& sample, uint64_t splats, const std::string& axes, Appearance appearance) {
  const ViewChooser chooser(sample, axes, appearance);
  return {chooser.choose(kWeighing, splats), chooser.choose(kFitting, splats), chooser.choose(kScoring, splats),
          chooser.isPlace()};
}

}  // namespace splatpack::rate
