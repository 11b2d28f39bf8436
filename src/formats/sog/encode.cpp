#include "formats/sog/encode.hpp"

#include <cmath>

#include "formats/sog/reader.hpp"
#include "write/palette_search.hpp"

namespace splatpack::sog {
namespace {

/// Splats are taken this many at a time, between pauses.
constexpr size_t kStepSplats = 16384;
/// How long a palette takes, where an image takes 1.
constexpr double kPaletteWeight = 12;
/// Codebooks of this many values save 4% of a file. Real captures still score over 50 dB with them.
constexpr size_t kDefaultCodes = 180;
/// A palette of the default size is large enough when its colours are off by this much, as a root mean square over
/// splats, channels and directions. A pixel blends many splats, and is off by less.
constexpr double kMaxColorError = 5.0 / 255;
/// The SH basis is orthonormal over the sphere, so this is that error as a squared distance between SH vectors.
constexpr double kMaxPaletteError = 3 * 4 * std::numbers::pi * kMaxColorError * kMaxColorError;

/// The RGBA pixels of one image, in pieces.
struct Image {
  size_t width;
  size_t height;
  Blobs pixels{};

  static Image forSplats(size_t count) {
    const ImageSize size = ImageSize::forSplats(count);
    return {size.width, size.height};
  }
};

/// The steps of one SOG. Each starts when those that it needs are done, so that several tasks can run at once.
class SogEncoder {
 public:
  SogEncoder(Context& context, const SplatStore& store, const SogSettings& settings, Progress progress)
      : context_(context),
        store_(store),
        settings_(settings),
        unit_(progress.part(store.shDegree() > 0 ? 1 / (7 + kPaletteWeight) : 1.0 / 5)) {}

  Task<Blobs> encodeImages(std::span<const uint32_t> runs, Drift& drift) {
    co_await images_.open(store_, settings_.version);
    // The palette is the longest chain of steps, so it starts first.
    const Task<> labelled = labelSplats();
    const Task<> ordered = orderSplats(runs);
    co_await context_.inSteps(store_.count(), kStepSplats,
                              [&](size_t first, size_t size) { images_.analyze(first, size); });
    images_.fit(settings_.has_full_codebooks ? Codebook::kSize : kDefaultCodes);
    co_await ordered;
    std::vector<Image> drawn = co_await drawSplats(drift);
    std::vector<Task<Blobs>> compressed;
    for (Image& image : drawn) compressed.push_back(compress(std::move(image)));
    co_await labelled;
    if (store_.shDegree() > 0) {
      Task<Blobs> labels = compress(co_await drawLabels());
      compressed.push_back(compress(co_await drawCentroids()));
      compressed.push_back(std::move(labels));
    }
    for (size_t i = 0; i < blindCount(); ++i) compressed.push_back(compress(co_await drawBlind(i)));
    Blobs files;
    for (const Task<Blobs>& image : compressed) moveAll(co_await image, files);
    co_return files;
  }

  Meta meta() {
    return {store_.count(),        images_.grid().bounds(), images_.scales().values(), images_.colors().values(),
            images_.peakOpacity(), store_.shDegree(),       images_.palette().size(),  images_.sh().values()};
  }

 private:
  size_t blindCount() const { return settings_.blind ? settings_.blind->imageCount() : 0; }

  Task<> labelSplats() {
    if (store_.shDegree() == 0) co_return;
    const size_t entries = std::min(settings_.palette_size, store_.count());
    co_await images_.openPalette(entries, !settings_.keeps_palette);
    const double max_error = settings_.is_palette_sized_by_error ? kMaxPaletteError : 0;
    co_await searchPalette(context_, images_.palette(), {entries, max_error}, unit_.part(kPaletteWeight));
  }

  Task<> orderSplats(std::span<const uint32_t> runs) {
    const auto list = [&](size_t first, size_t size, uint8_t* out) {
      images_.listPoints(first, size, reinterpret_cast<Point*>(out));
    };
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments;
      co_await context_.append(arguments, asBytes(runs));
      moveAll(co_await context_.keepInSteps(store_.count(), kStepSplats, sizeof(Point), list), arguments);
      co_return arguments;
    };
    Blobs ids = co_await context_.run("convert.orderPoints", Progress(), make_arguments);
    co_await readAll(std::move(ids), asBytes(images_.order()).data());
  }

  Task<std::vector<Image>> drawSplats(Drift& drift) {
    constexpr size_t kStride = kStepSplats + 4;
    std::vector<Image> drawn;
    for (size_t i = 0; i < ImageWriter::kSplatImageCount; ++i) drawn.push_back(Image::forSplats(store_.count()));
    Buffer<uint32_t> pixels;
    co_await pixels.allocate(drawn.size() * kStride);
    for (size_t first = 0; first < store_.count(); first += kStepSplats) {
      co_await context_.host.pause();
      const size_t size = std::min(kStepSplats, store_.count() - first);
      images_.drawSplats(first, size, kStride, drift, pixels.data());
      for (size_t i = 0; i < drawn.size(); ++i) {
        co_await context_.append(drawn[i].pixels, asBytes(pixels.span().subspan(i * kStride, size)));
      }
    }
    co_return drawn;
  }

  Task<Image> drawLabels() {
    Image image = Image::forSplats(store_.count());
    const auto draw = [&](size_t first, size_t size, uint8_t* out) {
      images_.drawLabels(first, size, reinterpret_cast<uint32_t*>(out));
    };
    image.pixels = co_await context_.keepInSteps(store_.count(), kStepSplats, kPixelBytes, draw);
    co_return image;
  }

  Task<Image> drawBlind(size_t index) {
    Image image = Image::forSplats(store_.count());
    const auto draw = [&](size_t first, size_t size, uint8_t* out) {
      settings_.blind->draw(index, images_.order().subspan(first, size), reinterpret_cast<uint32_t*>(out));
    };
    image.pixels = co_await context_.keepInSteps(store_.count(), kStepSplats, kPixelBytes, draw);
    co_return image;
  }

  Task<Image> drawCentroids() {
    Palette& palette = images_.palette();
    co_await context_.inSteps(store_.count(), kStepSplats,
                              [&](size_t first, size_t size) { palette.average(first, size); });
    co_await images_.fitPalette();
    const size_t entry_pixels = shCoefficients(store_.shDegree());
    Image image{kEntriesPerRow * entry_pixels, roundUp(palette.size(), kEntriesPerRow) / kEntriesPerRow};
    const auto draw = [&](size_t first, size_t size, uint8_t* out) {
      images_.drawCentroids(first, size, reinterpret_cast<uint32_t*>(out));
    };
    image.pixels = co_await context_.keepInSteps(palette.size(), kStepSplats, entry_pixels * kPixelBytes, draw);
    co_return image;
  }

  /// Repeats the last pixel to the image's end, and gives it as WebP.
  Task<Blobs> compress(Image image) {
    const Blob& last = *image.pixels.back();
    uint32_t pixel = 0;
    co_await last.read(last.size() - kPixelBytes, asBytes(std::span(&pixel, 1)));
    const std::vector<uint32_t> padding(image.width * image.height - totalSize(image.pixels) / kPixelBytes, pixel);
    co_await context_.append(image.pixels, asBytes(std::span(padding)));
    const Codec codec(Codec::kLosslessWebp, static_cast<int>(image.width));
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments = co_await context_.message(codec);
      moveAll(std::move(image.pixels), arguments);
      co_return arguments;
    };
    co_return co_await context_.run("convert.compress", unit_, make_arguments);
  }

  Context& context_;
  const SplatStore& store_;
  SogSettings settings_;
  /// The progress of one image.
  Progress unit_;
  ImageWriter images_;
};

}  // namespace

Task<Blobs> orderPointsTask(Context& context, Blobs arguments, Progress /*progress*/) {
  Buffer<uint32_t> runs;
  Buffer<Point> points;
  co_await readAll(takeFirst(arguments, 1), runs);
  co_await readAll(std::move(arguments), points);
  size_t first = 0;
  for (const uint32_t count : runs.span()) {
    co_await context.host.pause();
    orderSpatially(points.span().subspan(first, count), ImageWriter::kOrderRun);
    first += count;
  }
  const auto list_ids = [&](size_t from, size_t size, uint8_t* out) {
    for (size_t i = 0; i < size; ++i) store(out + i * sizeof(uint32_t), points[from + i].id);
  };
  co_return co_await context.keepInSteps(points.size(), kStepSplats, sizeof(uint32_t), list_ids);
}

Task<Blobs> compressTask(Context& context, Blobs arguments, Progress progress) {
  const Codec codec = co_await takeValue<Codec>(arguments);
  co_return co_await context.host.compress(codec, std::move(arguments), progress);
}

Task<Blobs> encodeSog(Context& context, const SplatStore& store, std::span<const uint32_t> runs, SogSettings settings,
                      std::string trait_members, Drift& drift, Progress progress) {
  SogEncoder encoder(context, store, settings, progress);
  Blobs files = co_await encoder.encodeImages(runs, drift);
  co_return co_await packSog(context, std::move(files), encoder.meta(), settings, std::move(trait_members));
}

}  // namespace splatpack::sog
