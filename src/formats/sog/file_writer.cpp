#include "formats/sog/file_writer.hpp"

#include "core/unicode.hpp"
#include "formats/sog/encode.hpp"
#include "formats/sog/rate_encode.hpp"
#include "formats/sog/site_writer.hpp"
#include "ops/store_operation.hpp"
#include "write/target.hpp"

namespace splatpack::sog {
namespace {

/// A smaller scene is written before a worker would have started.
constexpr uint64_t kMinSplatsForWorkers = 20'000;
/// With more workers than this for one SOG, what its coordinator does alone takes most of the time.
constexpr size_t kMaxSogWorkers = 16;

/// Writes what `packSog` gave for loose files. `folder` is empty, or ends with a slash.
Task<> writeLooseFiles(Writing& writing, std::string folder, Blobs files, const BlindWriter* blind = nullptr) {
  // Rate control may have dropped the SH, and then there are no files for it.
  const bool has_sh = files.size() > fileNames(0, blind).size();
  const std::vector<std::string> names = fileNames(has_sh ? 1 : 0, blind);
  for (const std::string& name : names) co_await writing.context.host.write(folder + name, takeFirst(files, 1));
}

Task<> writeFiles(Writing& writing, bool is_bundle, Blobs files, const BlindWriter* blind) {
  return is_bundle ? writing.context.host.write("", std::move(files))
                   : writeLooseFiles(writing, "", std::move(files), blind);
}

void warnOfBlindLosses(Context& context, const BlindWriter& blind) {
  if (!blind.clashing().empty()) {
    context.warn(code::kDataDropped, "The columns ", listNames(blind.clashing()),
                 " were dropped, because their names clash with others as shader identifiers. Rename them.");
  }
  if (!blind.rounded().empty()) {
    context.warn(code::kPrecisionLost, "A SOG holds the columns ", listNames(blind.rounded()),
                 " in 32 bits, which rounds some of their values.");
  }
}

template <bool kIsBundle>
Task<> writeOneSog(Writing& writing) {
  const bool shares_work = writing.uses_workers && writing.scene.maxCount() >= kMinSplatsForWorkers;
  writing.context.useWorkers("convert", shares_work ? kMaxSogWorkers : 0);
  BlindWriter blind(writing.format.needs.keeps_columns ? writing.scene.format.columns : std::vector<ExtraColumn>());
  const SplatStore::FormatLimits limits = ImageWriter::storeLimits(writing.options.version.value_or(3));
  co_await writing.hold(limits, "A SOG", [&](Batch& batch) { blind.add(batch); });
  warnOfBlindLosses(writing.context, blind);
  const auto count = static_cast<uint32_t>(co_await writing.nonZeroCount());
  SogSettings settings = settingsFor(writing, count, kIsBundle);
  settings.blind = &blind;
  Blobs files = co_await encodeSog(writing.context, writing.encoder.store(), std::span(&count, 1), settings,
                                   traitMembers(writing.scene.traits), writing.encoder.drift(), writing.progress);
  co_await writeFiles(writing, kIsBundle, std::move(files), &blind);
}

template <bool kIsBundle>
Task<> writeSogToTarget(Writing& writing) {
  const auto make_encoder = [&](const rate::WeighedSplats& weighed) {
    return std::make_unique<SogRateEncoder>(writing.context, weighed,
                                            settingsFor(writing, weighed.splats.count(), kIsBundle),
                                            traitMembers(writing.scene.traits));
  };
  Blobs files = co_await encodeToTarget(writing, make_encoder);
  co_await writeFiles(writing, kIsBundle, std::move(files), nullptr);
}

Task<> writeLodMeta(Writing& writing, const LevelTree& tree, Progress progress) {
  IndexWriter index(countLeaves(tree), writing.options.file_splats);
  const auto write = [&](const Part& part, std::span<const Bounds> bounds, Blobs files) {
    index.add(part, bounds);
    return writeLooseFiles(writing, part.name + "/", std::move(files));
  };
  co_await encodeParts(writing, tree, index.files(), 0, write, progress);
  const std::string json = index.describe(!tree.environment.empty(), traitMembers(writing.scene.traits));
  co_await writing.context.write("lod-meta.json", asBytes(json));
}

/// How long the tree of a streamed SOG takes, and how long its files take.
std::pair<double, double> streamedWeights(const WriteOptions& options) {
  if (!options.make_levels) return {1, 10};
  return {options.make_levels->quality == Quality::kBest ? 250 : 10, options.full_precision ? 15 : 25};
}

Task<> writeStreamed(Writing& writing) {
  const bool wants_workers = writing.uses_workers || writing.options.make_levels;
  const size_t workers = wants_workers && writing.scene.maxCount() >= kMinSplatsForWorkers ? kMaxOperationWorkers : 0;
  const std::pair<double, double> weights = streamedWeights(writing.options);
  const Progress unit = writing.progress.part(1 / writing.format.weight);
  const LevelTree tree = co_await buildLevelTree(writing.scene, writing.options, workers, unit.part(weights.first));
  if (writing.scene.environment && tree.environment.empty()) {
    writing.context.warn(code::kDataDropped, "The environment has no splats left, and was dropped.");
  }
  writing.context.useWorkers("convert", workers);
  co_await (writing.options.is_site ? writeSite : writeLodMeta)(writing, tree, unit.part(weights.second));
}

FileFormat formatFor(const WriteOptions& options, Task<> (*write)(Writing&), double weight) {
  const int version = options.version.value_or(2);
  FileFormat format{
      {.name = text({"SOG version ", version}), .axes = "RDF", .max_sh_degree = version + 1}, write, weight};
  format.records_extras = true;
  format.needs.keeps_columns = version == 3 && !options.hasTarget();
  format.max_opacity = ImageWriter::storeLimits(options.version.value_or(3)).max_opacity;
  if (options.version == 2) format.opacity_hint.text = "Version 3 holds opacities up to 1.56.";
  format.drift_hint.text =
      "A SOG has 65,536 steps along each axis, finest near the origin. Crop distant splats, translate the dense part "
      "to "
      "the origin, or write PLY.";
  return format.withMarkedComments();
}

template <bool kIsBundle>
FileFormat singleFormat(const WriteOptions& options) {
  return options.hasTarget() ? formatFor(options, writeSogToTarget<kIsBundle>, kTargetWeight)
                             : formatFor(options, writeOneSog<kIsBundle>, 10);
}

}  // namespace

FileFormat bundleFormat(const WriteOptions& options) { return singleFormat<true>(options); }

FileFormat folderFormat(const WriteOptions& options) { return singleFormat<false>(options); }

FileFormat streamedFormat(const WriteOptions& options) {
  const auto [tree, files] = streamedWeights(options);
  FileFormat format = formatFor(options, writeStreamed, tree + files);
  format.needs.keeps_columns = false;
  format.needs.takes_levels = !options.make_levels;
  return format;
}

}  // namespace splatpack::sog
