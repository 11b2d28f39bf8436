#include "formats/sog/encode.hpp"

#include <cmath>

#include "core/json_text.hpp"
#include "formats/sog/reader.hpp"
#include "scene/comments.hpp"
#include "scene/source.hpp"
#include "splat/extents.hpp"
#include "write/palette_search.hpp"
#include "write/zip.hpp"

namespace splatpack::sog {
namespace {

/// Splats are taken this many at a time, between pauses.
constexpr size_t kStepSplats = 16384;
/// How long a palette takes, where an image takes 1.
constexpr double kPaletteWeight = 12;

/// The RGBA pixels of one image, in pieces.
struct Image {
  size_t width;
  size_t height;
  Blobs pixels{};

  /// Nearly square, with sides that are multiples of four.
  static Image forSplats(size_t count) {
    const auto width = 4 * static_cast<size_t>(std::ceil(std::sqrt(static_cast<double>(count)) / 4));
    return {width, roundUp(count, 4 * width) / width};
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
    co_await images_.open(store_, settings_.version, settings_.rounding);
    // The palette is the longest chain of steps, so it starts first.
    const Task<> labelled = labelSplats();
    const Task<> ordered = orderSplats(runs);
    co_await context_.inSteps(store_.count(), kStepSplats,
                              [&](size_t first, size_t size) { images_.analyze(first, size); });
    images_.fit();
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

  std::string describe(const std::string& trait_members) {
    const std::vector<std::string> names = fileNames(store_.shDegree(), nullptr);
    const auto files = [&](size_t first, size_t count) {
      return JsonText::array(std::span(names).subspan(first, count));
    };
    const auto coded = [&](JsonObject group, const Codebook& codebook, const JsonText& list) {
      return group.add("codebook", describeCodebook(codebook)).add("files", list);
    };
    const std::span<const double> bounds = images_.meanBounds();
    JsonObject means;
    means.add("mins", JsonText::array(bounds.first(3))).add("maxs", JsonText::array(bounds.last(3)));

    JsonObject meta;
    meta.add("version", settings_.version).add("asset", JsonObject().add("generator", "splatpack"));
    meta.add("count", store_.count()).add("means", means.add("files", files(0, 2)));
    meta.add("scales", coded({}, images_.scales(), files(3, 1))).add("quats", JsonObject().add("files", files(2, 1)));
    meta.add("sh0", coded({}, images_.colors(), files(4, 1)));
    const double peak_root = std::round(kUnitAlphaCode * std::sqrt(double{images_.peakOpacity()})) / kUnitAlphaCode;
    if (peak_root > 1) meta.add("opacity", JsonObject().add("max", peak_root * peak_root));
    if (store_.shDegree() > 0) {
      const JsonObject palette = JsonObject().add("count", images_.palette().size()).add("bands", store_.shDegree());
      meta.add("shN", coded(palette, images_.sh(), files(5, 2)));
    }
    if (blindCount() > 0) meta.add("blind", settings_.blind->describe());
    return JsonText(meta.addMembers(trait_members)).str();
  }

 private:
  size_t blindCount() const { return settings_.blind ? settings_.blind->imageCount() : 0; }

  /// In a small SOG, the text of the codebooks matters. If it is rounded, the codes that it never uses stand for 0.
  JsonText describeCodebook(const Codebook& codebook) const {
    std::array values = codebook.values();
    if (settings_.rounding.position > 0) std::fill(std::ranges::find(values, values.back()) + 1, values.end(), 0.0F);
    return JsonText::array(values);
  }

  Task<> labelSplats() {
    if (store_.shDegree() == 0) co_return;
    const size_t entries = std::min(settings_.palette_size, store_.count());
    co_await images_.openPalette(entries);
    co_await searchPalette(context_, images_.palette(), store_.count(), entries, unit_.part(kPaletteWeight));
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

/// Arguments: the lengths of runs, and then their `Point`s. Results: the ids, with each run in spatial order.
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

/// Arguments: a `Codec`, and then the bytes.
Task<Blobs> compressTask(Context& context, Blobs arguments, Progress progress) {
  const Codec codec = co_await takeValue<Codec>(arguments);
  co_return co_await context.host.compress(codec, std::move(arguments), progress);
}

Task<> storeRows(RowStore& rows, SplatStore& store, Clamps& clamps) {
  const auto batch = std::make_unique<Batch>();
  co_await batch->open(store.shDegree(), 0);
  RowReader reader(rows, true);
  Drift no_rounding;
  while (true) {
    const bool has_more = co_await reader.next(*batch);
    if (!has_more) break;
    batch->finish(no_rounding);
    batch->sanitize();
    for (const EditBlock& block : batch->blocks()) co_await store.add(block, clamps);
  }
}

Task<Blobs> encodePartTask(Context& context, Blobs arguments, Progress progress) {
  const PartArguments part = co_await takeValue<PartArguments>(arguments);
  Buffer<uint32_t> runs;
  Buffer<char> trait_members;
  co_await readAll(takeFirst(arguments, 1), runs);
  co_await readAll(takeFirst(arguments, 1), trait_members);
  RowStore rows(context, RowLayout{part.sh_degree});
  co_await rows.addPages(std::move(arguments));
  PartLosses losses;
  SplatStore store(part.sh_degree, ImageWriter::storeLimits(part.settings.version));
  co_await storeRows(rows, store, losses.clamps);

  std::vector<Bounds> bounds(runs.size());
  for (size_t run = 0, first = 0; run < runs.size(); first += runs[run++]) {
    store.readBlocks(first, runs[run], [&](const Block& block, size_t /*at*/) { growByExtents(block, bounds[run]); });
  }
  const std::string members(trait_members.data(), trait_members.size());
  Blobs files = co_await encodeSog(context, store, runs.span(), part.settings, members, losses.drift, progress);
  Blobs results = co_await context.message(losses);
  co_await context.append(results, asBytes(std::span(bounds)));
  moveAll(std::move(files), results);
  co_return results;
}

}  // namespace

std::string modelMember(const Traits& traits) {
  if (traits.antialiased) return JsonObject().add("model", "antialiased").members();
  return std::ranges::any_of(traits.comments, saysFlat) ? JsonObject().add("model", "2dgs").members() : "";
}

std::string traitMembers(const Traits& traits) {
  const std::vector<std::string> comments = markedComments(traits);
  JsonObject members;
  members.addMembers(modelMember(traits));
  if (!traits.extras.empty()) members.add("extras", JsonText::raw(traits.extras));
  if (!comments.empty()) members.add("comments", JsonText::array(comments));
  return members.members();
}

std::vector<std::string> fileNames(int sh_degree, const BlindWriter* blind) {
  std::vector<std::string> names{"means_l.webp", "means_u.webp", "quats.webp", "scales.webp", "sh0.webp"};
  if (sh_degree > 0) names.insert(names.end(), {"shN_centroids.webp", "shN_labels.webp"});
  for (size_t i = 0; blind && i < blind->imageCount(); ++i) names.push_back(blind->fileName(i));
  names.emplace_back("meta.json");
  return names;
}

Task<Blobs> encodeSog(Context& context, const SplatStore& store, std::span<const uint32_t> runs, SogSettings settings,
                      std::string trait_members, Drift& drift, Progress progress) {
  SogEncoder encoder(context, store, settings, progress);
  Blobs files = co_await encoder.encodeImages(runs, drift);
  const std::string meta = encoder.describe(trait_members);
  co_await context.append(files, asBytes(meta));
  if (!settings.is_bundle) co_return files;
  const std::vector<std::string> names = fileNames(store.shDegree(), settings.blind);
  co_return co_await zipFiles(context, names, std::move(files));
}

TaskTable encodingTasks() {
  static constexpr TaskEntry kTasks[] = {{"convert.orderPoints", orderPointsTask},
                                         {"convert.seedPalette", seedPaletteTask},
                                         {"convert.improveLabels", improveLabelsTask},
                                         {"convert.compress", compressTask},
                                         {"convert.encodePart", encodePartTask}};
  return kTasks;
}

}  // namespace splatpack::sog
