#include "simplify/gradient.hpp"

namespace splatpack::simplifier {
namespace {

/// The rasteriser's exponential is rough, and gives a little under 1 for an alpha that it has clamped.
constexpr float kClampedAlpha = 0.9999F;
/// Where the expected picture lets less light than this through, alpha counts by `kLeakWeight`. A gap there shows
/// whatever lies behind the cell.
constexpr float kOpaqueTransmittance = 0.03F;
constexpr float kLeakWeight = 3;

/// Adds the sums of the lanes of a, b and c to three consecutive floats.
void addTotals(float* to, Float4 a, Float4 b, Float4 c) {
  Float4 d = 0.0F;
  transpose(a, b, c, d);
  (Float4::load(to) + ((a + b) + (c + d))).store(to);
}

/// Three consecutive members of four consecutive sums.
Vector3 loadMembers(const PixelSums* four, size_t offset) {
  const auto load = [&](size_t lane) { return Float4::load(reinterpret_cast<const uint8_t*>(four + lane) + offset); };
  Float4 a = load(0), b = load(1), c = load(2), d = load(3);
  transpose(a, b, c, d);
  return {a, b, c};
}

}  // namespace

Status PictureError::allocate() { return tape_.allocate(); }

float PictureError::subtractTiles() {
  Float4 squares = 0.0F;
  for (size_t index = 0; index < kTileQuads; ++index) {
    const Tile::Quad& expected = tiles_->expected.quad(index);
    const Tile::Quad& actual = tiles_->actual.quad(index);
    const Vector3 color = actual.color - expected.color;
    const Float4 alpha = expected.transmittance - actual.transmittance;
    const Float4 alpha_weight =
        select(expected.transmittance < kOpaqueTransmittance, Float4(kLeakWeight), kAlphaWeight);
    tiles_->errors[index] = {color, alpha * alpha_weight, 0.0F};
    squares = squares + dot(color, color) + alpha * alpha * alpha_weight;
  }
  return 0.5F * (squares.lane<0>() + squares.lane<1>() + squares.lane<2>() + squares.lane<3>());
}

void PictureError::rewindTape(std::span<PixelSums> sums) {
  const Tile& tile = tiles_->actual;
  for (size_t record = tape_.record_count; record-- > 0;) {
    const auto [splat, end] = tape_.records[record];
    const Footprint& footprint = actual_.footprints()[splat];
    const Float4 centre_x = footprint.x - tile.left();
    const Float4 centre_y = footprint.y - tile.top();
    const Vector3 color{footprint.red, footprint.green, footprint.blue};
    Float4 h = 0.0F, x = 0.0F, y = 0.0F, xx = 0.0F, xy = 0.0F, yy = 0.0F;
    Vector3 by_color{0.0F, 0.0F, 0.0F};

    for (size_t i = record > 0 ? tape_.records[record - 1].end : 0; i < end; ++i) {
      const auto [alpha, weight] = tape_.fragments[i];
      const uint8_t quad = tape_.quads[i];
      QuadError& error = tiles_->errors[quad];
      // More of this splat shows more of its own RGBA, and less of what is behind it.
      const Float4 contrast = dot(error.color, color) + error.alpha - error.behind;
      error.behind = error.behind + alpha * contrast;
      by_color = by_color + error.color * weight;

      // Where an opacity above 1 has been clamped, a small change changes nothing.
      const Float4 here = select(alpha < kClampedAlpha, weight * contrast, 0.0F);
      const Float4 dx = tile.quad(quad).x - centre_x;
      const Float4 dy = tile.quad(quad).y - centre_y;
      h = h + here;
      x = x + here * dx;
      y = y + here * dy;
      xx = xx + here * dx * dx;
      xy = xy + here * dx * dy;
      yy = yy + here * dy * dy;
    }
    addTotals(&sums[splat].h, h, x, y);
    addTotals(&sums[splat].xx, xx, xy, yy);
    addTotals(&sums[splat].red, by_color.x, by_color.y, by_color.z);
  }
}

Result<double> PictureError::measure(const View& view, DrawnSplats expected, DrawnSplats actual,
                                     std::span<PixelSums> sums) {
  SPLATPACK_TRY(expected_.begin(expected.splats, view, expected.shown));
  SPLATPACK_TRY(actual_.begin(actual.splats, view, actual.shown));
  double error = 0;
  for (size_t index = 0; index < actual_.tileCount(); ++index) {
    if (actual_.isEmpty(index) && expected_.isEmpty(index)) continue;
    expected_.draw(index, tiles_->expected);
    actual_.draw(index, tiles_->actual, {.tape = sums.empty() ? nullptr : &tape_});
    error += subtractTiles();
    if (!sums.empty()) rewindTape(sums);
  }
  return error;
}

Gradient gradientOf(const Float4* group, const PixelSums* four, const View& view, const ShBasis& basis) {
  const auto [h, x, y] = loadMembers(four, offsetof(PixelSums, h));
  const auto [xx, xy, yy] = loadMembers(four, offsetof(PixelSums, xx));
  const LocalAxes axes = LocalAxes::of(group + field::kRotation);
  const Vector3 scale = Vector3::load(group + field::kScale);
  // A splat that left no mark may lie beside the camera, where the projection is not finite.
  const Int4 is_unseen = (h == 0.0F) & (xx == 0.0F);
  const Vector3 zero{0.0F, 0.0F, 0.0F};
  const Projected projected(view, pointIn(view, group));
  const Vector3 right = axes.toLocal(select(is_unseen, zero, projected.right));
  const Vector3 down = axes.toLocal(select(is_unseen, zero, projected.down));
  const ScreenCovariance c(right * scale, down * scale, view.blur());

  // The inverse K of the covariance. By the centre the derivative is K·(x, y); by the covariance, half of G = K·M·K,
  // where M holds the second moments.
  const Float4 inverse = 1.0F / c.determinant;
  const Float4 k_xx = c.yy * inverse, k_xy = -c.xy * inverse, k_yy = c.xx * inverse;
  const Float4 km_xx = k_xx * xx + k_xy * xy, km_xy = k_xx * xy + k_xy * yy;
  const Float4 km_yx = k_xy * xx + k_yy * xy, km_yy = k_xy * xy + k_yy * yy;
  const Float4 g_xx = km_xx * k_xx + km_xy * k_xy;
  const Float4 g_xy = km_xx * k_xy + km_xy * k_yy;
  const Float4 g_yy = km_yx * k_xy + km_yy * k_yy;
  Vector3 by_u = c.u * g_xx + c.v * g_xy;
  Vector3 by_v = c.u * g_xy + c.v * g_yy;
  if (view.antialiased) {
    // Alpha has the further factor |normal| / √determinant.
    const Float4 by_sharp = h / max(dot(c.normal, c.normal), 1e-20F);
    by_u = by_u + cross(c.v, c.normal) * by_sharp - (c.u * k_xx + c.v * k_xy) * h;
    by_v = by_v + cross(c.normal, c.u) * by_sharp - (c.u * k_xy + c.v * k_yy) * h;
  }

  const Vector3 color = basis.colorOf(group);
  const Vector3 by_color = loadMembers(four, offsetof(PixelSums, red));
  const auto unless_clamped = [](Float4 value, Float4 by_value) { return select(value > 0.0F, by_value, 0.0F); };
  return {
      .step = right * (k_xx * x + k_xy * y) + down * (k_xy * x + k_yy * y),
      .rotation = cross(by_u * scale, right) + cross(by_v * scale, down),
      .log_scale = by_u * c.u + by_v * c.v,
      .color = {unless_clamped(color.x, by_color.x), unless_clamped(color.y, by_color.y),
                unless_clamped(color.z, by_color.z)},
      .log_opacity = h,
  };
}

}  // namespace splatpack::simplifier
