#include "formats/sog/writer.hpp"

namespace splatpack::sog {
namespace {

constexpr uint32_t kOpaque = 0xFF000000;

double toLogSpace(double p) { return std::copysign(std::log(1 + std::fabs(p)), p); }

Float4 dcOf(Float4 color) { return (color - 0.5F) / kShC0; }

Int4 smallestThreePixels(const Lanes<4>& xyzw) {
  const SmallestThree q(scalarFirst(xyzw));
  return packBytes(q.code(0, 8), q.code(1, 8), q.code(2, 8), q.largest + 252);
}

/// Version 3: the axis of rotation, with a length of 1 for half a turn.
Int4 axisAnglePixels(const Lanes<4>& q) {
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
  const auto code = [&](size_t axis) { return roundToInt(q[axis] * factor) + 128; };
  return packBytes(code(0), code(1), code(2), 255);
}

}  // namespace

MeanGrid::MeanGrid(const Bounds& centres) {
  for (size_t axis = 0; axis < 3 && centres.min[axis] <= centres.max[axis]; ++axis) {
    bounds_[axis] = toLogSpace(centres.min[axis]);
    bounds_[3 + axis] = toLogSpace(centres.max[axis]);
  }
}

void MeanGrid::coarsen(size_t axis, float length) {
  // This range still has 64 steps for each doubling of distance.
  constexpr double kMaxLogRange = 700;
  // In log space, the step is longest at the end that is far from the origin.
  const double slope = std::exp(std::max(std::fabs(bounds_[axis]), std::fabs(bounds_[3 + axis])));
  const double range = std::min(kLargestCode * double{length} / slope, kMaxLogRange);
  bounds_[3 + axis] = std::max(bounds_[3 + axis], bounds_[axis] + range);
}

double MeanGrid::codeOf(size_t axis, float coordinate) const {
  return step(axis) > 0 ? (toLogSpace(coordinate) - bounds_[axis]) / step(axis) : 0;
}

float MeanGrid::coordinateOf(size_t axis, int code) const {
  const double value = bounds_[axis] + code * step(axis);
  return static_cast<float>(std::copysign(std::exp(std::fabs(value)) - 1, value));
}

Int4 MeanGrid::nearestCodes(size_t axis, const float* coordinates, Float4& errors) const {
  const double size = step(axis);
  int32_t codes[4];
  float offsets[4];
  for (size_t i = 0; i < 4; ++i) {
    const double from_min = toLogSpace(coordinates[i]) - bounds_[axis];
    const double code = size > 0 ? std::clamp<double>(std::nearbyint(from_min / size), 0, kLargestCode) : 0;
    codes[i] = static_cast<int32_t>(code);
    offsets[i] = static_cast<float>(code * size - from_min);
  }
  // Steps are small, so the slope of the exponential gives the distance.
  errors = Float4::load(offsets) * (1.0F + abs(Float4::load(coordinates)));
  return Int4::load(codes);
}

SplatStore::FormatLimits ImageWriter::storeLimits(int version) {
  // Codebooks take numbers in the range of f16.
  constexpr float kLargestColor = 16384;
  constexpr float kLargestRoot = 255 / kUnitAlphaCode;
  return {.max_log_scale = kInfinity,
          .min_color = -kLargestColor,
          .max_color = kLargestColor,
          .max_opacity = version == 3 ? kLargestRoot * kLargestRoot : 1};
}

Status ImageWriter::open(const SplatStore& store, int version) {
  store_ = &store;
  version_ = version;
  SPLATPACK_TRY(order_.allocate(store.count()));
  SPLATPACK_TRY(scales_.open());
  return colors_.open();
}

void ImageWriter::analyze(size_t first, size_t count) {
  store_->readBlocks(first, count, [&](Block& block, size_t) {
    for (size_t i = 0; i < block.count; i += 4) {
      for (Column& column : block.color) column.store(i, dcOf(column.load(i)));
      peak_opacity_ = std::max(peak_opacity_, maxLane(block.opacity.load(i)));
    }
    growVisibleBounds(block, centres_);
    for (const Column& column : block.log_scale) scales_.add({column.values, block.count});
    for (const Column& column : block.color) colors_.add({column.values, block.count});
  });
}

void ImageWriter::fit(size_t max_values) {
  grid_ = MeanGrid(centres_);
  scales_.fit(max_values);
  colors_.fit(max_values);
}

void ImageWriter::listPoints(size_t first, size_t count, Point* points) const {
  for (size_t i = first; i < first + count; ++i) *points++ = {store_->centre(i), static_cast<uint32_t>(i)};
}

Status ImageWriter::openPalette(size_t max_entries, bool is_weighted) {
  // A splat's colour counts by its opacity and its area on screen. Large splats are mostly seen from farther away, so
  // this is only a small power of the area.
  constexpr float kAreaPower = 0.25F;
  SPLATPACK_TRY(palette_weights_.allocate(is_weighted ? store_->count() : 0));
  store_->readBlocks(0, palette_weights_.size(), [&](const Block& block, size_t at) {
    for (size_t i = 0; i < block.count; i += 4) {
      const auto [x, y, z] = block.log_scale.load(i);
      const Float4 log_area = min(x + y + z - min(x, min(y, z)), 60.0F);
      (clamp(block.opacity.load(i), kFaintestOpacity, 1.0F) * exp(log_area * kAreaPower))
          .store(&palette_weights_[at + i]);
    }
  });
  const auto row = [store = store_](uint32_t id) { return store->shRow(id); };
  return palette_.open({store_->count(), store_->shDegree(), store_->shPeak(), row, palette_weights_.span()},
                       max_entries);
}

Status ImageWriter::fitPalette() {
  SPLATPACK_TRY(sh_.open());
  for (size_t label = 0; label < palette_.size(); ++label) sh_.add(palette_.entry(label));
  sh_.fit();
  return {};
}

std::array<Int4, ImageWriter::kSplatImageCount> ImageWriter::splatPixels(const Block& block, size_t splat,
                                                                         Drift& drift) const {
  Lanes<3> errors;
  std::array<Int4, 3> means, scales, colors;
  for (size_t c = 0; c < 3; ++c) {
    means[c] = grid_.nearestCodes(c, block.position[c].values + splat, errors[c]);
    scales[c] = scales_.codes(block.log_scale[c].load(splat));
    colors[c] = colors_.codes(dcOf(block.color[c].load(splat)));
  }
  drift.add(errors, block, splat);
  const Float4 opacity = block.opacity.load(splat);
  const Int4 alpha = version_ == 3 ? roundToInt(sqrt(opacity) * kUnitAlphaCode) : toCode(opacity, 8);
  return {packBytes(means[0] & 0xFF, means[1] & 0xFF, means[2] & 0xFF, 255),
          packBytes(means[0] >> 8, means[1] >> 8, means[2] >> 8, 255),
          (version_ == 3 ? axisAnglePixels : smallestThreePixels)(block.rotation.load(splat)),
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
