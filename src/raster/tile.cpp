#include "raster/tile.hpp"

#include <algorithm>
#include <numbers>

#include "core/simd_math.hpp"

namespace splatpack::raster {
namespace {

/// A tape holds about a thousand splats for every pixel.
constexpr size_t kTapeFragments = 1024 * kTileQuads;
/// The tile checks for opaque quads after each batch of this many splats.
constexpr size_t kBatchSplats = 64;
/// `listQuads` always writes a whole row of indices past the end of the list, so the list needs that much slack.
constexpr size_t kListCapacity = kTileQuads + kTileQuadsAcross;

/// 2ᵃ to one part in ten thousand, for a from -126 to 127.
Float4 roughExp2(Float4 a) {
  const Float4 shifted = a + kRoundingMagic;
  const Float4 f = a - (shifted - kRoundingMagic);
  const Float4 cubic = 0.99992807F + f * (0.69326099F + f * (0.24261112F + f * 0.05517167F));
  return fromBits(bitsOf(cubic) + (bitsOf(shifted) << kMantissaBits));
}

/// `firstQuad` returns the first quad with a pixel at or after `low`. `endQuad` returns the first quad whose pixels are
/// all after `high`.
Int4 firstQuad(Float4 low) { return roundToInt(clamp(low * 0.5F, 0.0F, float{kTileQuadsAcross})); }
Int4 endQuad(Float4 high) { return roundToInt(clamp(high * 0.5F + 0.5F, 0.0F, float{kTileQuadsAcross})); }

/// A bit for each quad from `first` up to `end`.
Int4 quadBits(Int4 first, Int4 end) { return max(roundToInt(powerOfTwo(end) - powerOfTwo(first)), 0); }

/// The quads that a splat touches in four rows of pixels, which lie `dy` below its centre.
Int4 touchedQuads(const Footprint& splat, Float4 dy, float inverse_across) {
  const Float4 max_falloff = splat.max_falloff - (dy * splat.down) * (dy * splat.down);
  const Float4 middle = splat.x + dy * splat.shear;
  const Float4 half = sqrt(max(max_falloff, 0.0F)) * inverse_across;
  return quadBits(firstQuad(middle - half), endQuad(middle + half)) & (max_falloff > 0.0F);
}

/// Appends `count` consecutive quad indices, starting at `first`, without a branch.
template <int kLane>
uint8_t* appendRun(uint8_t* list, Int4 first, Int4 count) {
  const v128_t steps = wasm_i8x16_make(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  wasm_v128_store(list, wasm_i8x16_add(wasm_i8x16_splat(static_cast<int8_t>(first.lane<kLane>())), steps));
  return list + count.lane<kLane>();
}

}  // namespace

Status Tape::allocate() {
  SPLATPACK_TRY(fragments.allocate(kTapeFragments));
  SPLATPACK_TRY(quads.allocate(kTapeFragments));
  return records.allocate(kTapeFragments);
}

Tile::Tile() {
  for (uint32_t index = 0; index < kTileQuads; ++index) {
    const uint32_t row = index / kTileQuadsAcross;
    quads_[index].x = Float4(0, 1, 0, 1) + static_cast<float>(2 * (index % kTileQuadsAcross));
    quads_[index].y = Float4(0, 0, 1, 1) + static_cast<float>(2 * row);
  }
}

bool Tile::findOpenQuads(float min_transmittance) {
  int32_t any_open = 0;
  for (uint32_t row = 0; row < kTileQuadsAcross; ++row) {
    int32_t bits = 0;
    for (uint32_t column = 0; column < kTileQuadsAcross; ++column) {
      bits |= int32_t{any(quads_[row * kTileQuadsAcross + column].transmittance > min_transmittance)} << column;
    }
    open_[row] = bits;
    any_open |= bits;
  }
  return any_open != 0;
}

// Most splats are a few quads across, so a loop for each row would be mispredicted more often than it runs. Their
// quads are listed first, and blended in one loop.
size_t Tile::listQuads(const Footprint& splat, uint8_t* list) const {
  const Float4 centre(splat.x, splat.y, 0, 0);
  const Float4 reach(splat.half_width, splat.half_height, 0, 0);
  const Int4 box_first = firstQuad(centre - reach);
  const Int4 box_end = endQuad(centre + reach);
  const int32_t columns = (1 << box_end.lane<0>()) - (1 << box_first.lane<0>());
  const float inverse_across = 1 / splat.across;

  uint8_t* end = list;
  for (int32_t row = box_first.lane<1>(); row < box_end.lane<1>(); row += 4) {
    const Int4 open = Int4::load(&open_[row]) & columns;
    if (!any(open)) continue;
    const Int4 rows = Int4(0, 1, 2, 3) + row;
    const Float4 dy = toFloat(rows << 1) - splat.y;
    const Int4 bits = open & (touchedQuads(splat, dy, inverse_across) | touchedQuads(splat, dy + 1.0F, inverse_across));
    const Int4 lowest = exponentOf(toFloat(bits & (0 - bits)));
    const Int4 count = (exponentOf(toFloat(bits)) - lowest + 1) & (bits > 0);
    const Int4 first = rows * int32_t{kTileQuadsAcross} + lowest;
    end = appendRun<0>(end, first, count);
    end = appendRun<1>(end, first, count);
    end = appendRun<2>(end, first, count);
    end = appendRun<3>(end, first, count);
  }
  return static_cast<size_t>(end - list);
}

template <bool kRecords>
void Tile::blend(const Footprint& splat, std::span<const uint8_t> list, Tape::Fragment* fragments) {
  const Float4 x = splat.x, y = splat.y;
  const Float4 across = splat.across, shear = splat.shear, down = splat.down;
  const Float4 log_alpha = splat.log_alpha, max_falloff = splat.max_falloff;
  const Vector3 color{splat.red, splat.green, splat.blue};
  for (const uint8_t index : list) {
    Quad& quad = quads_[index];
    const Float4 dy = quad.y - y;
    const Float4 p = (quad.x - x - shear * dy) * across;
    const Float4 q = dy * down;
    const Float4 falloff = p * p + q * q;
    const Float4 alpha = fromBits(bitsOf(roughExp2(min(log_alpha - falloff, 0.0F))) & (falloff <= max_falloff));
    // With many splats on an opaque pixel of an open quad, the transmittance would become subnormal, which is slow.
    const Float4 transmittance = max(quad.transmittance, 1e-20F);
    const Float4 weight = alpha * transmittance;
    quad.transmittance = transmittance - weight;
    quad.color = quad.color + color * weight;
    if constexpr (kRecords) *fragments++ = {alpha, weight};
  }
}

float Tile::transmittanceAtCentre(const Footprint& splat) const {
  const float x = splat.x + 0.5F;
  const float y = splat.y + 0.5F;
  if (!(std::min(x, y) >= 0 && std::max(x, y) < kTileSide)) return 0;
  const auto column = static_cast<uint32_t>(x);
  const auto row = static_cast<uint32_t>(y);
  const Float4& transmittance = quads_[row / 2 * kTileQuadsAcross + column / 2].transmittance;
  return reinterpret_cast<const float*>(&transmittance)[row % 2 * 2 + column % 2];
}

float Tile::blendForExposure(const Footprint& splat) {
  // A splat smaller than a pixel may miss every pixel centre. So the transmittance at its own centre is added, with
  // this weight.
  constexpr float kCentreAlpha = 0.5F;
  // The integral of 2^-falloff over the plane, times `across·down`.
  constexpr float kUnitIntegral = std::numbers::pi_v<float> / std::numbers::ln2_v<float>;
  std::array<uint8_t, kListCapacity> quad_list;
  const std::span<const uint8_t> list(quad_list.data(), listQuads(splat, quad_list.data()));
  const float centre = transmittanceAtCentre(splat);
  Float4 stopped = 0.0F;
  for (const uint8_t index : list) stopped = stopped + quads_[index].transmittance;
  blend<false>(splat, list, nullptr);
  for (const uint8_t index : list) stopped = stopped - quads_[index].transmittance;
  const float total_alpha = kUnitIntegral * roughExp2(splat.log_alpha).lane<0>() / (splat.across * splat.down);
  return (std::max(sumOf(stopped), 0.0F) + kCentreAlpha * centre) / (total_alpha + kCentreAlpha);
}

void Tile::draw(uint32_t left, uint32_t top, std::span<const Footprint> footprints, std::span<const uint32_t> order,
                float min_transmittance, ExtraOutputs outputs) {
  left_ = static_cast<float>(left);
  top_ = static_cast<float>(top);
  for (Quad& quad : quads_) {
    quad.transmittance = 1.0F;
    quad.color = {0.0F, 0.0F, 0.0F};
  }
  std::fill_n(open_.begin(), kTileQuadsAcross, (1 << kTileQuadsAcross) - 1);
  Tape* tape = outputs.tape;
  if (tape) tape->record_count = 0;
  uint32_t recorded = 0;

  for (size_t first = 0; first < order.size(); first += kBatchSplats) {
    if (first > 0 && !findOpenQuads(min_transmittance)) return;
    // Fetch a batch of footprints together, so that their cache misses overlap.
    const auto names = order.subspan(first, std::min(kBatchSplats, order.size() - first));
    std::array<Footprint, kBatchSplats> batch;
    for (size_t i = 0; i < names.size(); ++i) {
      batch[i] = footprints[names[i]];
      batch[i].x -= left_;
      batch[i].y -= top_;
    }

    for (size_t i = 0; i < names.size(); ++i) {
      if (outputs.exposure) {
        outputs.exposure[names[i]] += blendForExposure(batch[i]);
        continue;
      }
      if (!tape) {
        std::array<uint8_t, kListCapacity> list;
        blend<false>(batch[i], {list.data(), listQuads(batch[i], list.data())}, nullptr);
        continue;
      }
      if (recorded + kListCapacity > kTapeFragments) return;
      uint8_t* list = &tape->quads[recorded];
      const size_t count = listQuads(batch[i], list);
      blend<true>(batch[i], {list, count}, &tape->fragments[recorded]);
      recorded += count;
      tape->records[tape->record_count] = {names[i], recorded};
      tape->record_count += count > 0 ? 1 : 0;
    }
  }
}

}  // namespace splatpack::raster
