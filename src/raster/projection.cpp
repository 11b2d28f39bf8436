#include "raster/projection.hpp"

#include "core/srgb.hpp"

#include "core/simd_math.hpp"
#include "raster/sh_basis.hpp"

namespace splatpack::raster {
namespace {

constexpr float kLog2E = 1.44269504F;
/// Colours are clamped to the largest f16, as they are on the GPU.
constexpr float kBrightest = kLargestHalf;

Vector3 shade(const Float4* group, int sh_degree, const View& view, const Vector3& point) {
  const Vector3 color = ShBasis(sh_degree, directionTo(view, point)).colorOf(group);
  const auto shown = [&](Float4 value) {
    const Float4 clamped = clamp(value, 0.0F, kBrightest);
    return view.encodes_srgb ? toSrgb(clamped) : clamped;
  };
  return {shown(color.x), shown(color.y), shown(color.z)};
}

/// Stores four consecutive members of four consecutive footprints.
void storeMembers(Footprint* four, size_t offset, Float4 a, Float4 b, Float4 c, Float4 d) {
  transpose(a, b, c, d);
  for (const Float4 members : {a, b, c, d}) members.store(reinterpret_cast<uint8_t*>(four++) + offset);
}

}  // namespace

std::span<Keyed> project(const SplatTable& splats, const View& view, std::span<const uint8_t> shown,
                         std::span<Footprint> footprints, std::span<Keyed> seen) {
  const float half_width = 0.5F * static_cast<float>(view.width);
  const float half_height = 0.5F * static_cast<float>(view.height);
  const Float4 min_log_alpha = log(Float4(view.min_alpha)) * kLog2E;
  size_t first_seen = seen.size();

  for (size_t index = 0; index < splats.groups(); ++index) {
    const Float4* group = splats.group(index);
    const Vector3 point = pointIn(view, group);
    const Float4 depth = valueAt(view.depth, point);
    const Float4 divisor = valueAt(view.divisor, point);
    Float4 alpha = group[field::kOpacity];
    Int4 drawn = (depth >= view.nearest) & (depth <= view.farthest) & (divisor > 0.0F) & (alpha > view.min_alpha);
    if (!shown.empty()) drawn = drawn & (Int4::loadBytes(&shown[4 * index]) > 0);
    if (!any(drawn)) continue;

    const auto [x, y, right, down] = Projected(view, point);
    const LocalAxes axes = LocalAxes::of(group + field::kRotation);
    const Vector3 scale = Vector3::load(group + field::kScale);
    const ScreenCovariance covariance(axes.toLocal(right) * scale, axes.toLocal(down) * scale, view.blur());
    if (view.antialiased) alpha = alpha * sqrt(dot(covariance.normal, covariance.normal) / covariance.determinant);

    // The falloff is the squared number of standard deviations, times this.
    constexpr float kFalloff = 0.5F * kLog2E;
    const Float4 log_alpha = log(alpha) * kLog2E;
    const Float4 max_falloff = min(log_alpha - min_log_alpha, view.squared_reach * kFalloff);
    const Float4 reach_x = sqrt(max_falloff * covariance.xx * (1 / kFalloff));
    const Float4 reach_y = sqrt(max_falloff * covariance.yy * (1 / kFalloff));
    drawn = drawn & (max_falloff > 0.0F) & (abs(x) - reach_x < half_width) & (abs(y) - reach_y < half_height) &
            (covariance.determinant < kInfinity);
    if (!any(drawn)) continue;

    const Vector3 color = shade(group, std::min(splats.shDegree(), view.sh_degree), view, point);
    const Float4 inverse_yy = 1.0F / covariance.yy;
    Footprint* four = &footprints[4 * index];
    storeMembers(four, offsetof(Footprint, x), x + (half_width - 0.5F), y + (half_height - 0.5F), reach_x, reach_y);
    storeMembers(four, offsetof(Footprint, across), sqrt(kFalloff * covariance.yy / covariance.determinant),
                 covariance.xy * inverse_yy, sqrt(kFalloff * inverse_yy), log_alpha);
    storeMembers(four, offsetof(Footprint, red), color.x, color.y, color.z, max_falloff);

    // Of two splats at one depth, the later is in front, as it is when a GPU draws them in order.
    std::array<uint32_t, 4> keys;
    keyOf(depth).store(keys.data());
    const uint32_t lanes = laneBits(drawn);
    for (uint32_t lane = 0; lane < 4; ++lane) {
      seen[first_seen - 1] = {keys[lane], static_cast<uint32_t>(4 * index + lane)};
      first_seen -= (lanes >> lane) & 1;
    }
  }
  return seen.subspan(first_seen);
}

}  // namespace splatpack::raster
