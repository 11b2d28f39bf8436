#include "formats/sog/writer.hpp"

namespace splatpack::sog {
namespace {

constexpr uint32_t kOpaque = 0xFF000000;
constexpr double kLargestMeanCode = 65535;
/// Bounds are widened to no more than this in log space, which still has 64 steps for each doubling of distance.
constexpr double kMaxLogRange = 700;

double toLogSpace(double p) { return std::copysign(std::log(1 + std::fabs(p)), p); }

Float4 dcOf(Float4 color) { return (color - 0.5F) / kShC0; }

/// The nearest multiple of so many hundredths. Dividing last gives the float that has a short decimal.
Float4 toStep(Float4 value, int hundredths) {
  const auto step = static_cast<float>(hundredths);
  return hundredths == 0 ? value : floor(value * (100 / step) + 0.5F) * step / 100.0F;
}

/// The nearest byte that is a multiple of `step` away from `anchor`.
Int4 toStep(Int4 code, int step, int anchor) {
  if (step <= 1) return code;
  const Int4 steps = roundToInt(toFloat(code - anchor) / static_cast<float>(step));
  return min(max(steps * Int4(step) + anchor, 0), 255);
}

/// A bin of widths spans this much of their logarithm, and the middle one begins at a width of 1.
constexpr float kWidthBinSize = 0.25F;

Int4 smallestThreePixels(const Lanes<4>& xyzw, int step) {
  const SmallestThree q(scalarFirst(xyzw));
  const auto code = [&](size_t i) { return toStep(q.code(i, 8), step, 128); };
  return packBytes(code(0), code(1), code(2), q.largest + 252);
}

/// Version 3: the axis of rotation, with a length of 1 for half a turn.
Int4 axisAnglePixels(const Lanes<4>& q, int step) {
  float sines[4];
  float cosines[4];
  float factors[4];
  // In doubles, since `atan2f` differs in its last bit from one C library to another.
  sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]).store(sines);
  abs(q[3]).store(cosines);
  for (size_t i = 0; i < 4; ++i) {
    factors[i] = sines[i] > 1e-12F ? static_cast<float>(std::atan2(double{sines[i]}, cosines[i])) / sines[i] *
                                         (254 / std::numbers::pi_v<float>)
                                   : 0;
  }
  const Float4 factor = flipSign(Float4::load(factors), signOf(q[3]));
  // A code here is twice the angle of one in version 2.
  const auto code = [&](size_t axis) { return toStep(roundToInt(q[axis] * factor) + 128, step / 2, 128); };
  return packBytes(code(0), code(1), code(2), 255);
}

}  // namespace

SplatStore::FormatLimits ImageWriter::storeLimits(int version) {
  // Codebooks take numbers in the range of f16.
  constexpr float kLargestColor = 16384;
  constexpr float kLargestRoot = 255 / kUnitAlphaCode;
  return {.max_log_scale = kInfinity,
          .min_color = -kLargestColor,
          .max_color = kLargestColor,
          .max_opacity = version == 3 ? kLargestRoot * kLargestRoot : 1};
}

Status ImageWriter::open(const SplatStore& store, int version, const Rounding& rounding) {
  rounding_ = rounding;
  store_ = &store;
  version_ = version;
  SPLATPACK_TRY(order_.allocate(store.count()));
  SPLATPACK_TRY(scales_.open());
  return colors_.open();
}

void ImageWriter::analyze(size_t first, size_t count) {
  store_->readBlocks(first, count, [&](Block& block, size_t) {
    for (size_t i = 0; i < block.count; i += 4) {
      for (Column& column : block.color) column.store(i, toStep(dcOf(column.load(i)), rounding_.dc));
      for (Column& column : block.log_scale) column.store(i, toStep(column.load(i), rounding_.log_scale));
      peak_opacity_ = std::max(peak_opacity_, maxLane(block.opacity.load(i)));
    }
    growVisibleBounds(block, centres_);
    if (rounding_.position > 0) countWidths(block);
    for (const Column& column : block.log_scale) scales_.add({column.values, block.count});
    for (const Column& column : block.color) colors_.add({column.values, block.count});
  });
}

void ImageWriter::countWidths(const Block& block) {
  for (size_t i = 0; i < block.count; ++i) {
    const auto [low, high] = std::minmax({block.log_scale[0][i], block.log_scale[1][i]});
    const float bin = std::clamp(block.log_scale[2][i], low, high) / kWidthBinSize + kWidthBins / 2.0F;
    widths_[static_cast<size_t>(std::clamp(bin, 0.0F, kWidthBins - 1.0F))] += block.opacity[i] > kFaintestOpacity;
  }
}

/// The rounding's share of the width that a tenth of the splats are under.
double ImageWriter::positionStep() const {
  const uint64_t count = std::accumulate(widths_.begin(), widths_.end(), uint64_t{0});
  int bin = 0;
  for (uint64_t below = widths_[0]; 10 * below < count;) below += widths_[++bin];
  return rounding_.position * std::exp((bin - kWidthBins / 2.0) * kWidthBinSize);
}

void ImageWriter::fit() {
  const double step = positionStep();
  for (size_t axis = 0; axis < 3 && centres_.min[axis] <= centres_.max[axis]; ++axis) {
    mean_bounds_[axis] = toLogSpace(centres_.min[axis]);
    // Wider bounds give a coarser step. In log space, the step is largest at the end that is far from the origin.
    const double slope = 1.0 + std::max(std::fabs(centres_.min[axis]), std::fabs(centres_.max[axis]));
    const double widened = mean_bounds_[axis] + std::min(kLargestMeanCode * step / slope, kMaxLogRange);
    mean_bounds_[3 + axis] = std::max(toLogSpace(centres_.max[axis]), widened);
  }
  scales_.fit();
  colors_.fit();
}

void ImageWriter::listPoints(size_t first, size_t count, Point* points) const {
  for (size_t i = first; i < first + count; ++i) *points++ = {store_->centre(i), static_cast<uint32_t>(i)};
}

Status ImageWriter::fitPalette() {
  SPLATPACK_TRY(sh_.open());
  for (size_t label = 0; label < palette_.size(); ++label) sh_.add(palette_.entry(label));
  sh_.fit();
  return {};
}

Int4 ImageWriter::meanCodes(size_t axis, const float* coordinates, Float4& errors) const {
  const double min_value = mean_bounds_[axis];
  const double step = (mean_bounds_[3 + axis] - min_value) / kLargestMeanCode;
  int32_t codes[4];
  float offsets[4];
  for (size_t i = 0; i < 4; ++i) {
    const double from_min = toLogSpace(coordinates[i]) - min_value;
    const double code = step > 0 ? std::clamp(std::nearbyint(from_min / step), 0.0, kLargestMeanCode) : 0;
    codes[i] = static_cast<int32_t>(code);
    offsets[i] = static_cast<float>(code * step - from_min);
  }
  // Steps are small, so the slope of the exponential gives the distance.
  errors = Float4::load(offsets) * (1.0F + abs(Float4::load(coordinates)));
  return Int4::load(codes);
}

std::array<Int4, ImageWriter::kSplatImageCount> ImageWriter::splatPixels(const Block& block, size_t splat,
                                                                         Drift& drift) const {
  Lanes<3> errors;
  std::array<Int4, 3> means, scales, colors;
  for (size_t c = 0; c < 3; ++c) {
    means[c] = meanCodes(c, block.position[c].values + splat, errors[c]);
    scales[c] = scales_.codes(toStep(block.log_scale[c].load(splat), rounding_.log_scale));
    colors[c] = colors_.codes(toStep(dcOf(block.color[c].load(splat)), rounding_.dc));
  }
  drift.add(errors, block, splat);
  const Float4 opacity = block.opacity.load(splat);
  const Int4 exact = version_ == 3 ? roundToInt(sqrt(opacity) * kUnitAlphaCode) : toCode(opacity, 8);
  // An opacity of 1 stays exact. So do faint ones, of which a step would be a large share.
  const int opaque = version_ == 3 ? static_cast<int>(kUnitAlphaCode) : 255;
  const Int4 alpha = select(exact < 4 * rounding_.alpha, exact, toStep(exact, rounding_.alpha, opaque));
  return {packBytes(means[0] & 0xFF, means[1] & 0xFF, means[2] & 0xFF, 255),
          packBytes(means[0] >> 8, means[1] >> 8, means[2] >> 8, 255),
          (version_ == 3 ? axisAnglePixels : smallestThreePixels)(block.rotation.load(splat), rounding_.rotation),
          packBytes(scales[0], scales[1], scales[2], 255), packBytes(colors[0], colors[1], colors[2], alpha)};
}

void ImageWriter::drawSplats(size_t first, size_t count, size_t stride, Drift& drift, uint32_t* pixels) const {
  store_->readBlocks(order_.span().subspan(first, count), [&](const Block& block, size_t at) {
    for (size_t i = 0; i < block.count; i += 4) {
      const auto images = splatPixels(block, i, drift);
      for (size_t image = 0; image < images.size(); ++image) images[image].store(pixels + image * stride + at + i);
    }
  });
}

void ImageWriter::drawLabels(size_t first, size_t count, uint32_t* pixels) {
  for (size_t i = 0; i < count; ++i) pixels[i] = palette_.labels()[order_[first + i]] | kOpaque;
}

void ImageWriter::drawCentroids(size_t first, size_t count, uint32_t* pixels) const {
  const size_t coefficients = shCoefficients(store_->shDegree());
  for (size_t label = first; label < first + count; ++label) {
    const std::span<const float> entry = palette_.entry(label);
    for (size_t k = 0; k < coefficients; ++k) {
      uint8_t pixel[4];
      storeBytes(pixel, sh_.codes({entry[k], entry[coefficients + k], entry[2 * coefficients + k], 0}));
      *pixels++ = load<uint32_t>(pixel) | kOpaque;
    }
  }
}

}  // namespace splatpack::sog
