#include "formats/sog/writer.hpp"

namespace splatpack::sog {
namespace {

constexpr uint32_t kOpaque = 0xFF000000;
constexpr size_t kEntriesPerRow = 64;
/// In version 3, the alpha byte of α = 1.
constexpr float kUnitAlphaCode = 204;

Float4 toLogSpace(Float4 p) { return flipSign(log(1.0F + abs(p)), signOf(p)); }

Float4 dcOf(Float4 color) { return (color - 0.5F) / kShC0; }

Int4 smallestThreePixels(const Lanes<4>& xyzw) {
  const SmallestThree q(scalarFirst(xyzw));
  return packBytes(q.code(0, 8), q.code(1, 8), q.code(2, 8), q.largest + 252);
}

/// Version 3: the axis of rotation, with a length of 1 for half a turn.
Int4 axisAnglePixels(const Lanes<4>& q) {
  float sines[4];
  float cosines[4];
  float stretches[4];
  sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]).store(sines);
  abs(q[3]).store(cosines);
  for (size_t i = 0; i < 4; ++i) {
    stretches[i] =
        sines[i] > 1e-12F ? std::atan2(sines[i], cosines[i]) / sines[i] * (254 / std::numbers::pi_v<float>) : 0;
  }
  const Float4 stretch = flipSign(Float4::load(stretches), signOf(q[3]));
  const auto code = [&](size_t axis) { return roundToInt(q[axis] * stretch) + 128; };
  return packBytes(code(0), code(1), code(2), 255);
}

}  // namespace

SplatStore::Form ImageWriter::storeForm(int version) {
  // Codebooks take numbers in the range of f16.
  constexpr float kLargestColor = 16384;
  constexpr float kLargestRoot = 255 / kUnitAlphaCode;
  return {.largest_log_scale = kInfinity,
          .least_color = -kLargestColor,
          .largest_color = kLargestColor,
          .largest_opacity = version == 3 ? kLargestRoot * kLargestRoot : 1};
}

Status ImageWriter::open(const SplatStore& store, std::span<const uint32_t> ids, int version, size_t palette_size) {
  *this = {};
  is_ready_ = store.shDegree() == 0;
  store_ = &store;
  ids_ = ids;
  version_ = version;
  SPLATPACK_TRY(scales_.open());
  SPLATPACK_TRY(colors_.open());
  store.readBlocks(ids, [&](Block& block, size_t) {
    for (size_t i = 0; i < block.count; i += 4) {
      for (Column& column : block.position) column.store(i, toLogSpace(column.load(i)));
      for (Column& column : block.color) column.store(i, dcOf(column.load(i)));
      peak_opacity_ = std::max(peak_opacity_, greatestLane(block.opacity.load(i)));
    }
    growBounds(block, nullptr, means_);
    for (const Column& column : block.log_scale) scales_.add({column.values, block.count});
    for (const Column& column : block.color) colors_.add({column.values, block.count});
  });
  scales_.fit();
  colors_.fit();
  return is_ready_ ? Status{} : palette_.open(store, ids, palette_size);
}

Status ImageWriter::step() {
  const Result<bool> more = palette_.step();
  SPLATPACK_TRY(more);
  if (*more) return {};
  SPLATPACK_TRY(sh_.open());
  for (size_t label = 0; label < palette_.size(); ++label) sh_.add(palette_.entry(label));
  sh_.fit();
  is_ready_ = true;
  return {};
}

size_t ImageWriter::width(Image image) const {
  if (image == kCentroids) return kEntriesPerRow * shCoefficients(store_->shDegree());
  return 4 * static_cast<size_t>(std::ceil(std::sqrt(static_cast<double>(ids_.size())) / 4));
}

size_t ImageWriter::height(Image image) const {
  if (image == kCentroids) return roundUp(palette_.size(), kEntriesPerRow) / kEntriesPerRow;
  return roundUp(ids_.size(), 4 * width(image)) / width(image);
}

Int4 ImageWriter::splatPixels(Image image, const Block& block, size_t splat) const {
  if (image == kQuats) return (version_ == 3 ? axisAnglePixels : smallestThreePixels)(block.rotation.load(splat));
  const auto channel = [&](size_t c) {
    if (image == kScales) return scales_.codes(block.log_scale[c].load(splat));
    if (image == kColors) return colors_.codes(dcOf(block.color[c].load(splat)));
    // An empty range gives a NaN, which `toCode` takes as zero.
    const Float4 t = (toLogSpace(block.position[c].load(splat)) - means_.min[c]) / (means_.max[c] - means_.min[c]);
    return image == kMeansLow ? toCode(t, 16) & 0xFF : toCode(t, 16) >> 8;
  };
  const Float4 opacity = block.opacity.load(splat);
  const Int4 alpha = version_ == 3 ? roundToInt(sqrt(opacity) * kUnitAlphaCode) : toCode(opacity, 8);
  return packBytes(channel(0), channel(1), channel(2), image == kColors ? alpha : 255);
}

void ImageWriter::drawCentroids() {
  const size_t coefficients = shCoefficients(store_->shDegree());
  for (size_t label = 0; label < palette_.size(); ++label) {
    const std::span<const float> entry = palette_.entry(label);
    for (size_t k = 0; k < coefficients; ++k) {
      uint8_t pixel[4];
      storeBytes(pixel, sh_.codes({entry[k], entry[coefficients + k], entry[2 * coefficients + k], 0}));
      pixels_[label * coefficients + k] = load<uint32_t>(pixel) | kOpaque;
    }
  }
}

Status ImageWriter::draw(Image image) {
  SPLATPACK_TRY(pixels_.allocate(width(image) * height(image)));
  size_t drawn = ids_.size();
  if (image == kCentroids) {
    drawCentroids();
    drawn = palette_.size() * shCoefficients(store_->shDegree());
  } else if (image == kLabels) {
    for (size_t i = 0; i < drawn; ++i) pixels_[i] = palette_.labels()[i] | kOpaque;
  } else {
    store_->readBlocks(ids_, [&](const Block& block, size_t first) {
      for (size_t i = 0; i < block.count; i += 4) splatPixels(image, block, i).store(&pixels_[first + i]);
    });
  }
  std::ranges::fill(pixels_.span().subspan(drawn), pixels_[drawn - 1]);
  return {};
}

}  // namespace splatpack::sog
