#include "rate/sensitivity.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "core/srgb.hpp"
#include "simplify/gradient.hpp"

// More of a splat changes a pixel by its weight there, times its contrast with what lies behind it. Every other
// derivative is that one times a polynomial in the pixel's offset from the splat's centre. So a few sums over the
// pixels give all sensitivities, if the pixels that show are taken to lie evenly round the centre.
namespace splatpack::rate {
namespace {

constexpr size_t kValues = sizeof(Sensitivity) / sizeof(float);
using Group = SensitivityOf<Float4>;

/// Splats of one colour back each other up, so each alone looks free to remove or to shrink. Without this much
/// contrast, plain walls would be pruned to holes.
constexpr float kMinContrast = 0.12F;
/// Neighbours of one colour are rounded alike, so their errors add up as if they were one splat. This much of a splat's
/// weight counts beside the square of that weight.
constexpr float kSharedColorError = 0.05F;
/// A step in any direction can change the order of two splats. This much of the sensitivity along the middle axis is
/// added to every axis.
constexpr float kReorderingShare = 0.4F;

/// Sums over the pixels of four splats. The first three are of the squared change of the pixel, times r⁰, r² and r⁴,
/// where r is its distance from the centre in standard deviations.
struct Moments {
  Float4 plain, square, fourth, color;
};

/// The inverse of a covariance on screen, as a symmetric matrix in the splat's own axes: xx, yy, zz, xy, yz and zx.
using Precision = std::array<Float4, 6>;

Float4 square(Float4 value) { return value * value; }

Float4 sizeOf(const Float4* group) { return max(largestOf(Vector3::load(group + field::kScale)), 1e-18F); }

/// `scale` is measured in the splat's size.
void addShape(const Moments& moments, const Precision& k, const LocalAxes& axes, const Vector3& scale, Group& sum) {
  const Vector3 to_x = axes.toScene({k[0], k[3], k[5]});
  const Vector3 to_y = axes.toScene({k[3], k[1], k[4]});
  const Vector3 to_z = axes.toScene({k[5], k[4], k[2]});
  const Vector3 x = axes.toScene({to_x.x, to_y.x, to_z.x});
  const Vector3 y = axes.toScene({to_x.y, to_y.y, to_z.y});
  const Vector3 z = axes.toScene({to_x.z, to_y.z, to_z.z});
  const Float4 any_way = kReorderingShare * middleOf({k[0], k[1], k[2]});
  const Precision in_scene{x.x + any_way, y.y + any_way, z.z + any_way, x.y, y.z, z.x};
  for (size_t i = 0; i < in_scene.size(); ++i) sum.position[i] = sum.position[i] + 0.5F * moments.square * in_scene[i];

  const std::array variance{square(scale.x), square(scale.y), square(scale.z)};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t i = (axis + 1) % 3;
    const size_t j = (axis + 2) % 3;
    const Float4 difference = variance[i] - variance[j];
    const Float4 rotated = (difference * k[i]) * (difference * k[j]) + 2.0F * square(difference * k[3 + i]);
    sum.rotation[axis] = sum.rotation[axis] + moments.fourth * rotated * (1.0F / 8);
    sum.variance[axis] = sum.variance[axis] + moments.fourth * square(k[axis]) * (3.0F / 32);
  }
  sum.color = sum.color + moments.color;
  sum.removal = sum.removal + moments.plain;
}

/// In an antialiased scene, the scales of a splat that is smaller than a pixel set its opacity.
void addFading(Float4 removal, const ScreenCovariance& c, const Precision& k, const Vector3& scale, Group& sum) {
  const Vector3 normal = c.normal * c.normal * (1.0F / max(dot(c.normal, c.normal), 1e-30F));
  const std::array shares{1.0F - normal.x, 1.0F - normal.y, 1.0F - normal.z};
  const std::array variance{square(scale.x), square(scale.y), square(scale.z)};
  for (size_t axis = 0; axis < 3; ++axis) {
    const Float4 slope = (shares[axis] - variance[axis] * k[axis]) / (2.0F * variance[axis] + 1e-4F);
    sum.variance[axis] = sum.variance[axis] + removal * square(slope);
  }
}

/// The mean squared slope of the sRGB curve at four linear colours.
Float4 srgbGain(const Vector3& color) {
  constexpr float kStep = 0.01F;
  const auto gain = [](Float4 value) {
    return square((toSrgb(max(value, 0.0F) + kStep) - toSrgb(max(value, 0.0F))) * (1 / kStep));
  };
  return (gain(color.x) + gain(color.y) + gain(color.z)) * (1.0F / 3);
}

/// Adds a group's sensitivities, times `weight`, to those of its splats.
void addToSplats(const Group& group, float weight, size_t index, std::span<Sensitivity> out) {
  const auto lanes = std::bit_cast<std::array<std::array<float, 4>, kValues>>(group);
  for (size_t splat = 4 * index; splat < std::min(4 * index + 4, out.size()); ++splat) {
    auto values = std::bit_cast<std::array<float, kValues>>(out[splat]);
    for (size_t i = 0; i < kValues; ++i) values[i] += weight * lanes[i][splat % 4];
    out[splat] = std::bit_cast<Sensitivity>(values);
  }
}

}  // namespace

Status WeighedSplats::copyFrom(const WeighedSplats& other, std::span<const uint32_t> ids) {
  SPLATPACK_TRY(sensitivities.allocate(ids.size()));
  for (size_t i = 0; i < ids.size(); ++i) sensitivities[i] = other.sensitivities[ids[i]];
  return splats.copyFrom(other.splats, ids, other.splats.shDegree());
}

void addSensitivities(std::span<const Sensitivity> from, float weight, std::span<Sensitivity> to) {
  const auto* in = reinterpret_cast<const float*>(from.data());
  auto* out = reinterpret_cast<float*>(to.data());
  for (size_t i = 0; i < from.size() * kValues; ++i) out[i] += weight * in[i];
}

double totalRemoval(std::span<const Sensitivity> sensitivities) {
  double total = 0;
  for (const Sensitivity& one : sensitivities) total += one.removal;
  return total;
}

void addUniformSensitivity(float removal, WeighedSplats& weighed) {
  // What a typical splat has in real pictures: its contrast squared, and the blur as a share of its middle variance.
  constexpr float kSquaredContrast = 0.04F;
  constexpr float kBlur = 0.1F;
  for (size_t index = 0; index < weighed.splats.groups(); ++index) {
    const Float4* group = weighed.splats.group(index);
    const Vector3 scale = Vector3::load(group + field::kScale) * (1.0F / sizeOf(group));
    const Float4 blur = kBlur * square(middleOf(scale)) + 1e-3F;
    // Each axis lies across two views in three.
    const auto precision = [&](Float4 along) { return (2.0F / 3) / (square(along) + blur); };
    const Float4 plain = square(max(group[field::kOpacity], 0.05F));
    Group sum{};
    addShape({plain, plain, 2.0F * plain, plain * (1 / kSquaredContrast)},
             {precision(scale.x), precision(scale.y), precision(scale.z), 0.0F, 0.0F, 0.0F},
             LocalAxes::of(group + field::kRotation), scale, sum);
    addToSplats(sum, removal, index, weighed.sensitivities.span());
  }
}

Status SensitivityMeter::begin(const SplatTable& splats) {
  splats_ = &splats;
  covered_pixels_ = 0;
  if (tape_.records.size() == 0) SPLATPACK_TRY(tape_.allocate());
  SPLATPACK_TRY(moments_.allocate(4 * splats.groups()));
  return sums_.allocate(splats.groups());
}

void SensitivityMeter::rewindTape() {
  // From the rasteriser's falloff to squared standard deviations.
  constexpr float kSquaredReach = 2 * std::numbers::ln2_v<float>;
  const Tile& tile = pixels_->tile;
  pixels_->behind.fill({});
  for (size_t record = tape_.record_count; record-- > 0;) {
    const auto [splat, end] = tape_.records[record];
    const Footprint& footprint = rasteriser_.footprints()[splat];
    const Float4 x = footprint.x - tile.left(), y = footprint.y - tile.top();
    const Float4 across = footprint.across, shear = footprint.shear, down = footprint.down;
    // No screen shows more than white, but a faint splat can be brighter than that.
    const Vector3 color{std::min(footprint.red, 4.0F), std::min(footprint.green, 4.0F), std::min(footprint.blue, 4.0F)};
    Moments sum{};
    for (size_t i = record > 0 ? tape_.records[record - 1].end : 0; i < end; ++i) {
      const auto [alpha, weight] = tape_.fragments[i];
      const uint8_t quad = tape_.quads[i];
      Behind& behind = pixels_->behind[quad];
      const Vector3 contrast = color - behind.color;
      const Float4 opening = 1.0F - behind.alpha;
      behind = {behind.color + contrast * alpha, behind.alpha + opening * alpha};

      const Float4 squared_contrast = dot(contrast, contrast) + simplifier::kAlphaWeight * square(opening);
      const Float4 change = square(weight) * (squared_contrast + 3 * kMinContrast * kMinContrast);
      const Float4 dy = tile.quad(quad).y - y;
      const Float4 falloff = square((tile.quad(quad).x - x - shear * dy) * across) + square(dy * down);
      sum = {sum.plain + change, sum.square + change * falloff, sum.fourth + change * falloff * falloff,
             sum.color + weight * (weight + kSharedColorError)};
    }
    transpose(sum.plain, sum.square, sum.fourth, sum.color);
    const Float4 totals = (sum.plain + sum.square) + (sum.fourth + sum.color);
    moments_[splat] =
        moments_[splat] + totals * Float4(1, kSquaredReach, kSquaredReach * kSquaredReach, 1) * (1.0F / 3);
  }
}

void SensitivityMeter::addGroup(size_t index, const View& view) {
  Float4* four = &moments_[4 * index];
  Moments moments{four[0], four[1], four[2], four[3]};
  transpose(moments.plain, moments.square, moments.fourth, moments.color);
  const Int4 is_seen = moments.color > 1e-12F;
  std::fill_n(four, 4, Float4(0.0F));
  if (!any(is_seen)) return;

  const Float4* group = splats_->group(index);
  const Vector3 point = pointIn(view, group);
  const Projected projected(view, point);
  const LocalAxes axes = LocalAxes::of(group + field::kRotation);
  const Float4 size = sizeOf(group);
  const Vector3 scale = Vector3::load(group + field::kScale) * (1.0F / size);
  // A splat that left no mark may lie beside the camera, where the projection is not finite.
  const auto if_seen = [&](const Vector3& v) { return select(is_seen, v, {0.0F, 0.0F, 0.0F}); };
  const Vector3 u = axes.toLocal(if_seen(projected.right * size));
  const Vector3 v = axes.toLocal(if_seen(projected.down * size));
  const ScreenCovariance c(u * scale, v * scale, view.blur());
  // In these two axes, the covariance on screen is the identity.
  const Vector3 down = v * (1.0F / sqrt(c.yy));
  const Vector3 across = (u - v * (c.xy / c.yy)) * sqrt(c.yy / c.determinant);
  // A splat that fills the picture can be thinner on screen than floats can hold.
  const auto term = [&](Float4 Vector3::* i, Float4 Vector3::* j) {
    return clamp(across.*i * across.*j + down.*i * down.*j, -1e6F, 1e6F);
  };
  const Precision k{term(&Vector3::x, &Vector3::x), term(&Vector3::y, &Vector3::y), term(&Vector3::z, &Vector3::z),
                    term(&Vector3::x, &Vector3::y), term(&Vector3::y, &Vector3::z), term(&Vector3::z, &Vector3::x)};

  Group& sum = sums_[index];
  if (view.encodes_srgb) moments.color = moments.color * srgbGain(Vector3::load(group + field::kColor));
  addShape(moments, k, axes, scale, sum);
  if (view.antialiased) addFading(moments.plain, c, k, scale, sum);
  (Vector3::load(sum.direction.data()) + if_seen(directionTo(view, point)) * moments.color).store(sum.direction.data());
}

Status SensitivityMeter::measure(const View& view) {
  SPLATPACK_TRY(rasteriser_.begin(*splats_, view));
  for (size_t index = 0; index < rasteriser_.tileCount(); ++index) {
    if (rasteriser_.isEmpty(index)) continue;
    rasteriser_.draw(index, pixels_->tile, {.tape = &tape_});
    rewindTape();
    Float4 covered = 0.0F;
    for (const Behind& quad : pixels_->behind) covered = covered + quad.alpha;
    covered_pixels_ += sumOf(covered);
  }
  for (size_t index = 0; index < splats_->groups(); ++index) addGroup(index, view);
  return {};
}

void SensitivityMeter::finish(float weight, std::span<Sensitivity> out) const {
  std::ranges::fill(out, Sensitivity{});
  for (size_t index = 0; index < sums_.size(); ++index) addToSplats(sums_[index], weight, index, out);
}

}  // namespace splatpack::rate
