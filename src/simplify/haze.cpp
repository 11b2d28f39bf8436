#include "simplify/haze.hpp"

#include <algorithm>

#include "survey/survey.hpp"

namespace splatpack::simplifier {
namespace {

constexpr size_t kViews = 12;
constexpr uint32_t kPictureSide = 256;
/// Splats within this many of the object's radii are drawn.
constexpr double kDrawnRadii = 1.5;
/// A pixel shows air if it lets more than this share of the light through.
constexpr float kAirTransmittance = 0.5F;

// Haze has at least this share of what shows of it in the air, a greatest scale of at least this part of the object's
// radius, and at most this opacity. The strength divides each least value.
constexpr float kMinShareInAir = 0.15F;
constexpr float kMinSize = 0.02F;
constexpr float kMaxOpacity = 0.3F;
/// And at least so many pixels' worth of it are in the air in a mean view. Less is the rim of a faint patch of surface.
constexpr float kMinPixelsInAir = 0.25F;
/// Where haze would be more than this share of all that shows, it is the subject.
constexpr double kMaxShareOfScene = 0.15;

}  // namespace

Status HazeFinder::begin(const SplatTable& splats, const std::string& axes, float strength) {
  splats_ = &splats;
  strength_ = strength;
  const survey::Survey found(survey::sampleOf(splats), {axes, survey::OtherAxes::kAny});
  if (found.isPlace()) return {};
  // Every second viewpoint shows the whole object.
  const std::vector<Camera> cameras = found.viewpoints(2 * kViews, 0);
  for (size_t i = 0; i < kViews; ++i) {
    View& view = views_.emplace_back(picture::viewOf(cameras[2 * i], {found.upright()}, {kPictureSide, kPictureSide}));
    view.sh_degree = 0;
  }

  radius_ = static_cast<float>(picture::length(found.bounds().size()) / 2);
  const Point3 middle = multiply(transposed(found.upright()), found.bounds().centre());
  SPLATPACK_TRY(is_drawn_.allocate(4 * splats.groups()));
  for (size_t splat = 0; splat < splats.count(); ++splat) {
    const auto [x, y, z] = vectorAt(splats, splat, field::kPosition);
    is_drawn_[splat] = picture::length({x - middle[0], y - middle[1], z - middle[2]}) <= kDrawnRadii * radius_;
  }
  SPLATPACK_TRY(shown_.allocate(splats.count()));
  return tape_.allocate();
}

Status HazeFinder::measure(size_t view) {
  SPLATPACK_TRY(rasteriser_.begin(*splats_, views_[view], is_drawn_.span()));
  for (size_t index = 0; index < rasteriser_.tileCount(); ++index) {
    if (rasteriser_.isEmpty(index)) continue;
    rasteriser_.draw(index, *tile_, {.tape = &tape_});
    size_t fragment = 0;
    for (const auto [splat, end] : tape_.records.span().first(tape_.record_count)) {
      Float4 anywhere = 0.0F, in_air = 0.0F;
      for (; fragment < end; ++fragment) {
        const Float4 weight = tape_.fragments[fragment].weight;
        anywhere = anywhere + weight;
        in_air = in_air + select(tile_->quad(tape_.quads[fragment]).transmittance > kAirTransmittance, weight, 0.0F);
      }
      shown_[splat].anywhere += sumOf(anywhere);
      shown_[splat].in_air += sumOf(in_air);
    }
  }
  return {};
}

std::vector<uint32_t> HazeFinder::finish() const {
  std::vector<uint32_t> haze;
  double shown_of_all = 0;
  double shown_of_haze = 0;
  for (uint32_t splat = 0; splat < shown_.size(); ++splat) {
    const auto [anywhere, in_air] = shown_[splat];
    shown_of_all += anywhere;
    const bool is_large = std::ranges::max(vectorAt(*splats_, splat, field::kScale)) * strength_ > kMinSize * radius_;
    const bool is_faint = splats_->at(splat, field::kOpacity) <= kMaxOpacity;
    const bool is_in_air = in_air * strength_ > std::max(kMinShareInAir * anywhere, kMinPixelsInAir * kViews);
    if (!(is_large && is_faint && is_in_air)) continue;
    haze.push_back(splat);
    shown_of_haze += anywhere;
  }
  if (shown_of_haze > kMaxShareOfScene * shown_of_all) haze.clear();
  return haze;
}

}  // namespace splatpack::simplifier
