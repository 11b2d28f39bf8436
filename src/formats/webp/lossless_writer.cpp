#include "formats/webp/lossless_writer.hpp"

#include <algorithm>
#include <bit>

#include "formats/webp/lossless_reader.hpp"

namespace splatpack::webp {
namespace {

/// The distance code 2, which means the previous pixel, has this symbol.
constexpr uint32_t kPreviousPixelSymbol = 1;
constexpr uint32_t kBandTileBits = std::countr_zero(kBandRows);

/// Which shortcuts a stream of pixels takes.
struct Shortcuts {
  /// Zero for no colour cache.
  uint32_t cache_bits;
  /// A pixel that is repeated this many times is written as a backward reference.
  size_t min_run;
};

/// The first suits noise. The others suit images in which a few colours make up most pixels.
constexpr Shortcuts kShortcuts[] = {{0, 3}, {7, 5}, {10, 5}};

/// The five prefix codes of one band of an image.
struct Codes {
  enum Code { kGreen, kRed, kBlue, kAlpha, kDistance };

  explicit Codes(uint32_t cache_bits)
      : of{PrefixWriter(kLiterals + kLengthSymbols + (cache_bits > 0 ? 1U << cache_bits : 0)), PrefixWriter(kLiterals),
           PrefixWriter(kLiterals), PrefixWriter(kLiterals), PrefixWriter(kDistanceSymbols)} {}

  std::array<PrefixWriter, 5> of;
};

/// ARGB pixels, and the prefix codes that fit them under some shortcuts.
class CodedPixels {
 public:
  /// `band_ends` has the index of the pixel at which each band ends.
  CodedPixels(std::span<const uint32_t> pixels, std::span<const size_t> band_ends, Shortcuts shortcuts)
      : pixels_(pixels), band_ends_(band_ends), shortcuts_(shortcuts) {
    bands_.resize(band_ends.size(), Codes(shortcuts.cache_bits));
    forEachSymbol([](PrefixWriter& code, uint32_t symbol) { code.count(symbol); },
                  [&](uint32_t /*value*/, uint32_t bits) { bits_ += bits; });
    for (Codes& band : bands_) {
      for (PrefixWriter& code : band.of) bits_ += code.fit();
    }
  }

  uint64_t bits() const { return bits_; }

  void describeCache(BitWriter& out) const {
    out.write(shortcuts_.cache_bits > 0, 1);
    if (shortcuts_.cache_bits > 0) out.write(shortcuts_.cache_bits, 4);
  }

  void write(BitWriter& out) {
    for (const Codes& band : bands_) {
      for (const PrefixWriter& code : band.of) code.describe(out);
    }
    forEachSymbol([&](PrefixWriter& code, uint32_t symbol) { code.write(symbol, out); },
                  [&](uint32_t value, uint32_t bits) { out.write(value, bits); });
  }

 private:
  template <typename OnSymbol, typename OnBits>
  void forEachSymbol(const OnSymbol& on_symbol, const OnBits& on_bits) {
    const uint32_t cache_bits = shortcuts_.cache_bits;
    // No pixel equals the first value of a slot.
    std::vector<uint64_t> cache(size_t{1} << cache_bits, UINT64_MAX);
    for (size_t at = 0, band = 0; at < pixels_.size();) {
      while (at >= band_ends_[band]) ++band;
      auto& codes = bands_[band].of;
      uint32_t run = 0;
      while (at > 0 && run < kLongestCopy && at + run < pixels_.size() && pixels_[at + run] == pixels_[at - 1]) ++run;
      if (run >= shortcuts_.min_run) {
        // The symbol has the top two bits of the length, and the other bits follow it.
        const uint32_t extra_bits = run <= 4 ? 0 : std::bit_width(run - 1) - 2;
        on_symbol(codes[Codes::kGreen], kLiterals + 2 * extra_bits + ((run - 1) >> extra_bits));
        on_bits((run - 1) & ((1U << extra_bits) - 1), extra_bits);
        on_symbol(codes[Codes::kDistance], kPreviousPixelSymbol);
        at += run;
        continue;
      }
      const uint32_t pixel = pixels_[at++];
      const uint32_t slot = cache_bits > 0 ? (pixel * kCacheMultiplier) >> (32 - cache_bits) : 0;
      if (cache_bits > 0 && std::exchange(cache[slot], pixel) == pixel) {
        on_symbol(codes[Codes::kGreen], kLiterals + kLengthSymbols + slot);
        continue;
      }
      on_symbol(codes[Codes::kGreen], pixel >> 8 & 255);
      on_symbol(codes[Codes::kRed], pixel >> 16 & 255);
      on_symbol(codes[Codes::kBlue], pixel & 255);
      on_symbol(codes[Codes::kAlpha], pixel >> 24);
    }
  }

  std::span<const uint32_t> pixels_;
  std::span<const size_t> band_ends_;
  Shortcuts shortcuts_;
  std::vector<Codes> bands_;
  uint64_t bits_ = 0;
};

/// Writes an image that has one pixel for each square tile of the main one. `green_of(row)` gives the value of the
/// tiles that begin at that row of the main image.
template <typename GreenOf>
void writeTiles(uint32_t tile_bits, uint32_t width, uint32_t height, const GreenOf& green_of, BitWriter& out) {
  std::vector<uint32_t> tiles;
  for (uint32_t row = 0; row < height; row += 1U << tile_bits) {
    tiles.insert(tiles.end(), tilesAcross(width, tile_bits), green_of(row) << 8);
  }
  const size_t end = tiles.size();
  CodedPixels coded(tiles, {&end, 1}, kShortcuts[0]);
  out.write(tile_bits - 2, 3);
  coded.describeCache(out);
  coded.write(out);
}

/// Subtracts each byte of `b` from the same byte of `a`.
uint32_t subtractBytes(uint32_t a, uint32_t b) {
  constexpr uint32_t kTopBits = 0x80808080;
  return ((a | kTopBits) - (b & ~kTopBits)) ^ ((a ^ ~b) & kTopBits);
}

/// Gives the differences from the predictions, as ARGB.
void findResiduals(std::span<const uint32_t> rgba, uint32_t width, Prediction prediction, std::span<uint32_t> out) {
  constexpr uint32_t kOpaqueBlack = 0xFF000000;
  for (size_t i = 0; i < rgba.size(); ++i) {
    const uint32_t argb = (rgba[i] & 0xFF00FF00) | std::rotl(rgba[i] & 0x00FF00FF, 16);
    out[i] = prediction.uses_green ? subtractBytes(argb, (argb >> 8 & 255) * 0x00010001) : argb;
  }
  if (!prediction.uses_previous) return;
  for (size_t row = out.size(); row > 0;) {
    row -= width;
    for (size_t i = row + width - 1; i > row; --i) out[i] = subtractBytes(out[i], out[i - 1]);
    out[row] = subtractBytes(out[row], row > 0 ? out[row - width] : kOpaqueBlack);
  }
}

void writeTransforms(uint32_t width, uint32_t height, Prediction prediction, BitWriter& out) {
  constexpr uint32_t kLargestTileBits = 9;
  constexpr uint32_t kLeftPredictor = 1;
  if (prediction.uses_green) out.write(1 | Transform::kSubtractGreen << 1, 3);
  if (prediction.uses_previous) {
    out.write(1 | Transform::kPredictor << 1, 3);
    writeTiles(kLargestTileBits, width, height, [](uint32_t /*row*/) { return kLeftPredictor; }, out);
  }
  out.write(0, 1);
}

}  // namespace

Status writeLossless(std::span<const uint32_t> pixels, uint32_t width, Prediction prediction,
                     std::span<const uint32_t> band_starts, BitWriter& out) {
  constexpr size_t kHeaderBytes = 20;
  constexpr uint64_t kMaxBytesForCodes = 1 << 13;
  const auto height = static_cast<uint32_t>(pixels.size() / width);
  Buffer<uint32_t> residuals;
  SPLATPACK_TRY(residuals.allocate(pixels.size()));
  findResiduals(pixels, width, prediction, residuals.span());
  std::vector<size_t> band_ends(band_starts.size() + 1, pixels.size());
  for (size_t band = 0; band < band_starts.size(); ++band) band_ends[band] = size_t{band_starts[band]} * width;
  CodedPixels best(residuals.span(), band_ends, kShortcuts[0]);
  for (const Shortcuts shortcuts : std::span(kShortcuts).subspan(1)) {
    CodedPixels other(residuals.span(), band_ends, shortcuts);
    if (other.bits() < best.bits()) best = std::move(other);
  }

  // The tiles take under a byte each.
  const uint64_t tiles = uint64_t{tilesAcross(width, kBandTileBits)} * tilesAcross(height, kBandTileBits);
  SPLATPACK_TRY(out.allocate(best.bits() / 8 + 2 * tiles + kMaxBytesForCodes * (band_ends.size() + 2)));
  for (const char letter : std::string_view("RIFF....WEBPVP8L....")) out.write(letter, 8);
  out.write(kSignature, 8);
  out.write(width - 1, kSideBits);
  out.write(height - 1, kSideBits);
  // A hint that alpha is used, and then version 0.
  out.write(std::ranges::any_of(pixels, [](uint32_t pixel) { return pixel >> 24 != 255; }), 4);
  writeTransforms(width, height, prediction, out);
  best.describeCache(out);
  out.write(!band_starts.empty(), 1);
  const auto band_of = [&](uint32_t row) {
    return static_cast<uint32_t>(std::ranges::upper_bound(band_starts, row) - band_starts.begin());
  };
  if (!band_starts.empty()) writeTiles(kBandTileBits, width, height, band_of, out);
  best.write(out);

  // A chunk is padded to an even size, which its own header does not count.
  const auto payload = static_cast<uint32_t>(out.bytes().size() - kHeaderBytes);
  out.write(0, 8 * (payload % 2));
  store(out.bytes().data() + 4, static_cast<uint32_t>(out.bytes().size() - 8));
  store(out.bytes().data() + kHeaderBytes - 4, payload);
  return {};
}

}  // namespace splatpack::webp
