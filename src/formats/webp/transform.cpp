#include "formats/webp/transform.hpp"

#include "core/simd.hpp"

namespace splatpack::webp {
namespace {

constexpr uint32_t kBlack = 0xFF000000;

// A pixel is four bytes of a vector. Each channel wraps by itself.
v128_t add(v128_t a, v128_t b) { return wasm_i8x16_add(a, b); }
v128_t widen(v128_t a) { return wasm_u16x8_extend_low_u8x16(a); }
v128_t clampToBytes(v128_t a) { return wasm_u8x16_narrow_i16x8(a, a); }

/// Averages the bytes, rounding down. The WASM instruction rounds up.
v128_t average(v128_t a, v128_t b) {
  return wasm_i8x16_sub(wasm_u8x16_avgr(a, b), wasm_v128_and(wasm_v128_xor(a, b), wasm_i8x16_splat(1)));
}

/// The sum of the channels' differences, in each 32-bit lane.
Int4 distance(v128_t a, v128_t b) {
  const v128_t apart = wasm_v128_or(wasm_u8x16_sub_sat(a, b), wasm_u8x16_sub_sat(b, a));
  return Int4(wasm_i32x4_dot_i16x8(wasm_u16x8_extadd_pairwise_u8x16(apart), wasm_i16x8_splat(1)));
}

/// The pixels above, above left and above right of a place. Each load has the three that follow too.
struct Above {
  const uint32_t* at;

  v128_t top() const { return wasm_v128_load(at); }
  v128_t topLeft() const { return wasm_v128_load(at - 1); }
  v128_t topRight() const { return wasm_v128_load(at + 1); }
};

/// Applies a predictor that needs the pixel on the left, and so works on one pixel at a time.
template <typename Predict>
void predictEach(uint32_t* row, const uint32_t* above, uint32_t x, uint32_t end, Predict predict) {
  v128_t left = wasm_v128_load32_zero(row + x - 1);
  for (; x < end; ++x) {
    left = add(predict(left, Above{above + x}), wasm_v128_load32_zero(row + x));
    wasm_v128_store32_lane(row + x, left, 0);
  }
}

/// Applies a predictor that needs only the row above, four pixels at a time. A tile ends at a multiple of four, or at
/// the end of the row.
template <typename Predict>
void predictFours(uint32_t* row, const uint32_t* above, uint32_t x, uint32_t end, Predict predict) {
  if (x % 4 != 0) predictEach(row, above, x, std::min(end, 4U), [&](v128_t, Above up) { return predict(up); });
  for (x = roundUp(x, 4U); x < end; x += 4)
    wasm_v128_store(row + x, add(predict(Above{above + x}), wasm_v128_load(row + x)));
}

void predictRun(uint32_t mode, uint32_t* row, const uint32_t* above, uint32_t x, uint32_t end) {
  const auto each = [&](auto predict) { predictEach(row, above, x, end, predict); };
  const auto fours = [&](auto predict) { predictFours(row, above, x, end, predict); };
  switch (mode) {
    case 1:
      return each([](v128_t left, Above) { return left; });
    case 2:
      return fours([](Above up) { return up.top(); });
    case 3:
      return fours([](Above up) { return up.topRight(); });
    case 4:
      return fours([](Above up) { return up.topLeft(); });
    case 5:
      return each([](v128_t left, Above up) { return average(average(left, up.topRight()), up.top()); });
    case 6:
      return each([](v128_t left, Above up) { return average(left, up.topLeft()); });
    case 7:
      return each([](v128_t left, Above up) { return average(left, up.top()); });
    case 8:
      return fours([](Above up) { return average(up.topLeft(), up.top()); });
    case 9:
      return fours([](Above up) { return average(up.top(), up.topRight()); });
    case 10:
      return each(
          [](v128_t left, Above up) { return average(average(left, up.topLeft()), average(up.top(), up.topRight())); });
    case 11:
      return each([](v128_t left, Above up) {
        return select(distance(up.top(), up.topLeft()) < distance(left, up.topLeft()), Int4(left), Int4(up.top())).v;
      });
    case 12:
      return each([](v128_t left, Above up) {
        return clampToBytes(wasm_i16x8_add(widen(left), wasm_i16x8_sub(widen(up.top()), widen(up.topLeft()))));
      });
    case 13:
      return each([](v128_t left, Above up) {
        const v128_t mean = wasm_u16x8_shr(wasm_i16x8_add(widen(left), widen(up.top())), 1);
        const v128_t slope = wasm_i16x8_sub(mean, widen(up.topLeft()));
        // Halved toward zero.
        return clampToBytes(wasm_i16x8_add(mean, wasm_i16x8_shr(wasm_i16x8_add(slope, wasm_u16x8_shr(slope, 15)), 1)));
      });
    default:
      return fours([](Above) { return Int4(static_cast<int32_t>(kBlack)).v; });
  }
}

uint32_t addPixels(uint32_t a, uint32_t b) {
  return Int4(add(Int4(static_cast<int32_t>(a)).v, Int4(static_cast<int32_t>(b)).v)).lane<0>();
}

Int4 signedByte(Int4 pixels, int index) { return shiftSigned(pixels << (24 - 8 * index), 24); }

}  // namespace

Status Transform::read(BitReader& reader, TableBudget& budget, Kind kind, uint32_t width, uint32_t height) {
  kind_ = kind;
  width_ = width;
  if (kind == kPredictor) SPLATPACK_TRY(pixels_.allocate(width + 1));
  if (kind == kPredictor || kind == kCrossColor) return data_.read(reader, budget, width, height);
  if (kind == kSubtractGreen) return {};

  const uint32_t colors = 1 + reader.read(8);
  data_.tile_bits = colors <= 2 ? 3 : colors <= 4 ? 2 : colors <= 16 ? 1 : 0;
  SPLATPACK_TRY(data_.readPixels(reader, budget, colors, 1));
  // An index past the last colour gives zero.
  SPLATPACK_TRY(pixels_.allocate(256));
  for (uint32_t i = 0, color = 0; i < colors; ++i) pixels_[i] = color = addPixels(color, data_.pixels[i]);
  return {};
}

void Transform::addPredictions(uint32_t* row, uint32_t y) {
  uint32_t* above = pixels_.data();
  row[0] = addPixels(row[0], y == 0 ? kBlack : above[0]);
  // For a row's last pixel, the top-right neighbour is defined as the first pixel of the same row.
  above[width_] = row[0];
  const uint32_t* tiles = data_.row(y);
  const uint32_t tile_bits = data_.tile_bits, width = width_;
  for (uint32_t x = 1; x < width;) {
    const uint32_t tile = x >> tile_bits;
    const uint32_t end = std::min(width, (tile + 1) << tile_bits);
    predictRun(y == 0 ? 1 : (tiles[tile] >> 8) & 15, row, above, x, end);
    x = end;
  }
  std::copy_n(row, width, above);
}

void Transform::addCrossColor(uint32_t* row, uint32_t y) const {
  const uint32_t* tiles = data_.row(y);
  const uint32_t tile_bits = data_.tile_bits, width = width_;
  // A factor is a signed byte with five fractional bits. Bits 5 to 12 of a product need only a 16-bit multiplication.
  const auto share = [](Int4 factor, Int4 channel) { return (Int4(wasm_i16x8_mul(factor.v, channel.v)) >> 5) & 255; };
  for (uint32_t x = 0; x < width; x += 4) {
    const Int4 factors = static_cast<int32_t>(tiles[x >> tile_bits]);
    Int4 pixels = Int4::load(row + x);
    const Int4 green = signedByte(pixels, 1);
    pixels = Int4(add(pixels.v, (share(signedByte(factors, 0), green) << 16 | share(signedByte(factors, 1), green)).v));
    wasm_v128_store(row + x, add(pixels.v, share(signedByte(factors, 2), signedByte(pixels, 2)).v));
  }
}

void Transform::expandPalette(uint32_t* row) const {
  const uint32_t packing = data_.tile_bits;
  const uint32_t index_bits = 8 >> packing;
  const uint32_t* colors = pixels_.data();
  // From the right, so that no packed pixel is overwritten before it is read.
  for (uint32_t x = width_; x-- > 0;) {
    const uint32_t place = x & ((1U << packing) - 1);
    row[x] = colors[(row[x >> packing] >> (8 + place * index_bits)) & ((1U << index_bits) - 1)];
  }
}

void Transform::undo(uint32_t* row, uint32_t y) {
  if (kind_ == kPredictor) return addPredictions(row, y);
  if (kind_ == kCrossColor) return addCrossColor(row, y);
  if (kind_ == kPalette) return expandPalette(row);
  for (uint32_t x = 0, width = width_; x < width; x += 4) {
    const Int4 pixels = Int4::load(row + x);
    const Int4 green = (pixels >> 8) & 255;
    wasm_v128_store(row + x, add(pixels.v, (green << 16 | green).v));
  }
}

}  // namespace splatpack::webp
