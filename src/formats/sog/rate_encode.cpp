#include "formats/sog/rate_encode.hpp"

#include "formats/sog/rate_images.hpp"
#include "write/palette_search.hpp"

namespace splatpack::sog {
namespace {

/// Splats are taken about this many at a time, between pauses.
constexpr size_t kStepSplats = 16384;

/// Sets the values to 0 whose codes are in no red, green or blue byte of an image.
Meta::Codebook withoutUnused(const Meta::Codebook& codebook, std::span<const uint32_t> pixels) {
  Meta::Codebook used{};
  for (const uint32_t pixel : pixels) {
    for (const int shift : {0, 8, 16}) used[pixel >> shift & 255] = codebook[pixel >> shift & 255];
  }
  return used;
}

Task<> appendImage(Context& context, std::span<const uint32_t> pixels, size_t width, webp::Prediction prediction,
                   std::span<const uint32_t> band_starts, Blobs& files) {
  co_await context.host.pause();
  webp::BitWriter file;
  co_await webp::writeLossless(pixels, static_cast<uint32_t>(width), prediction, band_starts, file);
  co_await context.append(files, file.bytes());
}

}  // namespace

Task<> SogRateEncoder::chooseLabels(std::span<const uint32_t> ids, float price, RatePalette& palette) {
  co_await palettes_.open();
  while (true) {
    co_await context_.host.pause();
    const bool wants_finer = co_await palettes_.chooseLabels(ids, price, palette);
    if (!wants_finer) break;
    Palette tier;
    co_await tier.open(palettes_.rows(), palettes_.nextSize());
    // Entries move to the means of the splats that take them, so further rounds would gain nothing.
    co_await searchPalette(context_, tier, {.max_entries = palettes_.nextSize(), .rounds = 1}, Progress());
    co_await context_.inSteps(weighed_.splats.count(), kStepSplats,
                              [&](size_t first, size_t size) { tier.average(first, size); });
    co_await palettes_.add(tier);
  }
}

Task<EncodedScene> SogRateEncoder::encodeRuns(std::span<const uint32_t> ids, float price, Options options) {
  RatePalette palette;
  if (weighed_.splats.shDegree() > 0) {
    co_await chooseLabels(ids, price, palette);
    co_await palettes_.makeEntries(ids, price, options.sh_degree, palette);
  }
  EncodedScene encoded;
  co_await encoded.decoded.allocate(ids.size(), options.decodes_sh ? palette.sh_degree : 0);
  const auto images = std::make_unique<RateImages>(weighed_, palette, price, settings_.version);
  co_await images->open(ids, options.runs, options.is_for_site, encoded.drift);
  while (images->roundRows(kStepSplats, encoded.decoded)) co_await context_.host.pause();

  const auto append = [&](RateImages::Image image) {
    return appendImage(context_, images->pixels(image), images->width(), RateImages::predictionOf(image),
                       images->bandStarts(), encoded.files);
  };
  for (int image = 0; image < RateImages::kLabels; ++image) co_await append(static_cast<RateImages::Image>(image));
  if (palette.sh_degree > 0) {
    co_await appendImage(context_, palette.pixels.span(), palette.width(), {.uses_green = true}, {}, encoded.files);
    co_await append(RateImages::kLabels);
  }

  Meta meta = images->meta();
  if (options.is_for_site) {
    meta.scales = withoutUnused(meta.scales, images->pixels(RateImages::kScales));
    meta.colors = withoutUnused(meta.colors, images->pixels(RateImages::kColors));
    meta.sh = withoutUnused(meta.sh, palette.pixels.span());
  }
  encoded.files = co_await packSog(context_, std::move(encoded.files), meta, settings_, trait_members_);
  co_return encoded;
}

Task<EncodedScene> SogRateEncoder::encode(std::span<const uint32_t> ids, float price, std::optional<int> sh_degree) {
  const auto count = static_cast<uint32_t>(ids.size());
  co_return co_await encodeRuns(ids, price, {std::span(&count, 1), sh_degree, true, false});
}

}  // namespace splatpack::sog
