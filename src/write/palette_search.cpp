#include "write/palette_search.hpp"

#include "write/bisect.hpp"
#include "write/centre_index.hpp"

namespace splatpack {
namespace {

/// Enough that most cells of the index get visitors, few enough that the thread stays responsive.
constexpr size_t kStepVectors = 1 << 16;
/// Each share of a search builds an index of its own, and holds its vectors.
constexpr size_t kMinShare = 1 << 15;
constexpr size_t kMaxShare = 1 << 19;
/// Of the palette's progress. The search of the whole scene has the rest.
constexpr double kSeedWeight = 0.2;
constexpr double kRoundWeight = 0.1;

struct SearchArguments {
  size_t width = 0;
  BisectGoal goal{};
};

Status readVectors(const Blob& blob, size_t width, Vectors& vectors) {
  SPLATPACK_TRY(vectors.allocate(blob.size() / (width * sizeof(int16_t)), width));
  return blob.read(0, vectors.bytes());
}

Result<size_t> countDistinct(const Vectors& vectors) {
  Buffer<uint64_t> hashes;
  SPLATPACK_TRY(hashes.allocate(vectors.count()));
  for (size_t row = 0; row < vectors.count(); ++row) {
    for (size_t i = 0; i < vectors.width(); i += 4) {
      hashes[row] = (std::rotl(hashes[row], 29) ^ load<uint64_t>(vectors.row(row) + i)) * 0x9E3779B97F4A7C15;
    }
  }
  std::ranges::sort(hashes.span());
  return hashes.size() - std::ranges::unique(hashes.span()).size();
}

/// Writes `count` vectors from `first` on.
using FillVectors = std::function<void(size_t first, size_t count, int16_t* out)>;

Task<> improveLabels(Context& context, Palette& palette, std::span<uint32_t> labels, FillVectors fill,
                     Progress progress) {
  const SearchArguments search{palette.centres().width()};
  const size_t wanted_shares = std::max<size_t>(1, std::min(context.concurrency(), labels.size() / kMinShare));
  const size_t size = std::min(kMaxShare, roundUp(labels.size(), wanted_shares) / wanted_shares);
  const auto share = [&](size_t index) {
    return labels.subspan(index * size, std::min(size, labels.size() - index * size));
  };

  const auto make_arguments = [&](size_t index) -> Task<Blobs> {
    Blobs arguments = co_await context.message(search);
    co_await context.append(arguments, palette.centres().bytes());
    const std::span<uint32_t> own = share(index);
    const auto fill_step = [&](size_t first, size_t count, uint8_t* out) {
      fill(index * size + first, count, reinterpret_cast<int16_t*>(out));
    };
    Blobs vectors = co_await context.keepInSteps(own.size(), kStepVectors, search.width * sizeof(int16_t), fill_step);
    for (size_t i = 0; i < vectors.size(); ++i) {
      const std::span<uint32_t> rest = own.subspan(i * kStepVectors);
      co_await context.append(arguments, asBytes(rest.first(std::min(kStepVectors, rest.size()))));
      arguments.push_back(std::move(vectors[i]));
    }
    co_return arguments;
  };
  const auto start = [&](size_t index) {
    const Progress part = progress.part(share(index).size(), labels.size());
    return context.run("convert.improveLabels", part, [&, index] { return make_arguments(index); });
  };
  const auto finish = [&](size_t index, Blobs improved) -> Task<> {
    co_await readAll(std::move(improved), asBytes(share(index)).data());
  };
  co_await context.forEach(roundUp(labels.size(), size) / size, start, finish);
}

}  // namespace

Task<> searchPalette(Context& context, Palette& palette, PaletteGoal goal, Progress progress) {
  Vectors& sample = palette.sample();
  const SearchArguments search{sample.width(),
                               {goal.max_entries, SplitOrder::kByError, palette.errorInSample(goal.max_error)}};
  const auto make_arguments = [&]() -> Task<Blobs> {
    Blobs arguments = co_await context.message(search);
    co_await context.append(arguments, sample.bytes());
    co_await context.append(arguments, asBytes(palette.sampleWeights()));
    co_return arguments;
  };
  Blobs seeded = co_await context.run("convert.seedPalette", progress.part(kSeedWeight), make_arguments);
  const bool is_exact = co_await takeValue<bool>(seeded);
  co_await readVectors(*takeFirst(seeded), sample.width(), palette.centres());
  co_await readAll(std::move(seeded), asBytes(palette.sampleLabels()).data());

  // In a scene that was a SOG before, every different vector of the sample has an entry of its own.
  const int rounds = is_exact ? 0 : goal.rounds;
  const FillVectors copy_sample = [&](size_t first, size_t size, int16_t* out) {
    std::copy_n(sample.row(first), size * sample.width(), out);
  };
  for (int round = 0; round < rounds; ++round) {
    co_await improveLabels(context, palette, palette.sampleLabels(), copy_sample, progress.part(kRoundWeight));
    co_await palette.moveCentres();
  }

  co_await palette.startLabels();
  const bool is_all_sampled = sample.count() == palette.labels().size();
  Progress rest = progress.part(1 - kSeedWeight - rounds * kRoundWeight);
  const FillVectors quantize = [&](size_t first, size_t size, int16_t* out) { palette.quantize(first, size, out); };
  if (is_all_sampled) {
    rest.set(1.0);
  } else {
    co_await improveLabels(context, palette, palette.labels(), quantize, rest);
  }
  co_await palette.dropUnused();
}

Task<Blobs> seedPaletteTask(Context& context, Blobs arguments, Progress /*progress*/) {
  const SearchArguments search = co_await takeValue<SearchArguments>(arguments);
  Vectors points;
  co_await readVectors(*takeFirst(arguments), search.width, points);
  Buffer<uint32_t> labels;
  Vectors centres;
  Buffer<float> weights;
  co_await readAll(std::move(arguments), weights);
  bool is_exact = co_await bisect(points, weights.span(), search.goal, labels, centres);
  if (!is_exact && search.goal.max_error > 0) {
    // A scene that has been through a palette before is kept exact, if that takes only a few times the entries.
    const size_t distinct = co_await countDistinct(points);
    if (distinct <= std::min({search.goal.max_clusters, 4 * centres.count(), points.count() / 4})) {
      is_exact = co_await bisect(points, weights.span(), {search.goal.max_clusters}, labels, centres);
    }
  }
  Blobs results = co_await context.message(is_exact);
  co_await context.append(results, centres.bytes());
  co_await context.append(results, asBytes(labels.span()));
  co_return results;
}

Task<Blobs> improveLabelsTask(Context& context, Blobs arguments, Progress progress) {
  const SearchArguments search = co_await takeValue<SearchArguments>(arguments);
  Vectors centres;
  co_await readVectors(*takeFirst(arguments), search.width, centres);
  CentreIndex index;
  co_await index.build(centres);
  const size_t steps = arguments.size() / 2;
  Blobs results;
  Buffer<uint32_t> labels;
  Vectors points;
  while (!arguments.empty()) {
    co_await context.host.pause();
    co_await readAll(takeFirst(arguments, 1), labels);
    co_await readVectors(*takeFirst(arguments), search.width, points);
    co_await index.improve(points, 0, labels.span());
    co_await context.append(results, asBytes(labels.span()));
    progress.set(results.size(), steps);
  }
  co_return results;
}

}  // namespace splatpack
