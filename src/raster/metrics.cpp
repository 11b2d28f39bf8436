#include "raster/metrics.hpp"

#include <algorithm>

#include "core/simd_math.hpp"

namespace splatpack::raster {
namespace {

constexpr std::array<float, kSsimWindow> kWindow{0.00102838F, 0.00759876F, 0.03600077F, 0.10936069F,
                                                 0.21300554F, 0.26601172F, 0.21300554F, 0.10936069F,
                                                 0.03600077F, 0.00759876F, 0.00102838F};
constexpr float kMeanFloor = 0.01F * 0.01F;
constexpr float kVarianceFloor = 0.03F * 0.03F;

float lumaOf(uint32_t pixel) {
  const auto channel = [&](int shift) { return static_cast<float>((pixel >> shift) & 255) * (1.0F / 255); };
  return 0.299F * channel(0) + 0.587F * channel(8) + 0.114F * channel(16);
}

/// Computes the SSIM of one window from its means of a, b, a² + b² and a·b.
float similarityOf(Float4 means) {
  const float product = means.lane<0>() * means.lane<1>();
  const float squares = means.lane<0>() * means.lane<0>() + means.lane<1>() * means.lane<1>();
  return (2 * product + kMeanFloor) * (2 * (means.lane<3>() - product) + kVarianceFloor) /
         ((squares + kMeanFloor) * (means.lane<2>() - squares + kVarianceFloor));
}

uint32_t amplifiedDifference(uint32_t a, uint32_t b) {
  // At 40 dB a channel differs by two or three levels, which would look black without this gain.
  constexpr int kGain = 8;
  uint32_t pixel = 0xFF000000;
  for (const int shift : {0, 8, 16}) {
    const int difference = static_cast<int>((a >> shift) & 255) - static_cast<int>((b >> shift) & 255);
    pixel |= static_cast<uint32_t>(std::min(kGain * std::abs(difference), 255)) << shift;
  }
  return pixel;
}

}  // namespace

double meanSquaredError(const Picture& a, const Picture& b) {
  uint64_t sum = 0;
  // A buffer ends in zeros, so the last vector may pass its end.
  for (size_t i = 0; i < a.pixels.size(); i += 4) {
    Int4 squares = 0;
    for (const int shift : {0, 8, 16}) {
      const Int4 difference = ((Int4::load(&a.pixels[i]) >> shift) & 255) - ((Int4::load(&b.pixels[i]) >> shift) & 255);
      squares = squares + difference * difference;
    }
    sum += squares.lane<0>() + squares.lane<1>() + squares.lane<2>() + squares.lane<3>();
  }
  return static_cast<double>(sum) / (3.0 * 255 * 255 * static_cast<double>(a.pixels.size()));
}

Result<double> structuralSimilarity(const Picture& a, const Picture& b) {
  const size_t columns = a.width - kSsimWindow + 1;
  const size_t rows = a.height - kSsimWindow + 1;
  Buffer<Float4> terms;
  // A ring buffer of the most recent rows, each blurred horizontally.
  Buffer<Float4> ring;
  SPLATPACK_TRY(terms.allocate(a.width));
  SPLATPACK_TRY(ring.allocate(columns * kSsimWindow));

  double sum = 0;
  for (size_t y = 0; y < a.height; ++y) {
    for (size_t x = 0; x < a.width; ++x) {
      const float p = lumaOf(a.pixels[y * a.width + x]);
      const float q = lumaOf(b.pixels[y * a.width + x]);
      terms[x] = Float4(p, q, p * p + q * q, p * q);
    }
    for (size_t x = 0; x < columns; ++x) {
      Float4 means = 0.0F;
      for (size_t k = 0; k < kSsimWindow; ++k) means = means + terms[x + k] * kWindow[k];
      ring[x * kSsimWindow + y % kSsimWindow] = means;
    }
    if (y + 1 < kSsimWindow) continue;
    std::array<Float4, kSsimWindow> weights;
    for (size_t k = 0; k < kSsimWindow; ++k) weights[(y + 1 + k) % kSsimWindow] = kWindow[k];
    for (size_t x = 0; x < columns; ++x) {
      Float4 means = 0.0F;
      for (size_t k = 0; k < kSsimWindow; ++k) means = means + ring[x * kSsimWindow + k] * weights[k];
      sum += similarityOf(means);
    }
  }
  return sum / static_cast<double>(columns * rows);
}

Result<Picture> sideBySide(const Picture& a, const Picture& b) {
  Picture joined{3 * a.width, a.height, {}};
  SPLATPACK_TRY(joined.pixels.allocate(uint64_t{joined.width} * joined.height));
  uint32_t* out = joined.pixels.data();
  for (size_t y = 0; y < a.height; ++y) {
    const uint32_t* row_a = &a.pixels[y * a.width];
    const uint32_t* row_b = &b.pixels[y * a.width];
    out = std::copy_n(row_a, a.width, out);
    out = std::copy_n(row_b, a.width, out);
    out = std::transform(row_a, row_a + a.width, row_b, out, amplifiedDifference);
  }
  return joined;
}

}  // namespace splatpack::raster
