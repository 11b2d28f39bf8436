#include "formats/sog/file_writer.hpp"

#include <bit>

#include "formats/sog/encode.hpp"
#include "formats/sog/index_writer.hpp"
#include "formats/sog/writer.hpp"
#include "ops/levels.hpp"
#include "ops/store_operation.hpp"

namespace splatpack::sog {
namespace {

/// A smaller scene is written before a worker would have started.
constexpr uint64_t kMinSplatsForWorkers = 20'000;
/// With more workers than this for one SOG, what its coordinator does alone takes most of the time.
constexpr size_t kMaxSogWorkers = 16;
/// What version 2 holds.
constexpr uint64_t kMaxDefaultEntries = 65536;

int versionOf(const WriteOptions& options) { return options.version.value_or(2); }

SogSettings settingsFor(uint64_t count, const WriteOptions& options, bool is_bundle) {
  // Where levels are made, an entry for so many splats keeps the palette a small part of each file.
  constexpr uint64_t kSplatsForEntry = 16;
  const uint64_t entries =
      options.make_levels ? roundUp(count, kSplatsForEntry) / kSplatsForEntry : std::bit_floor(count);
  return {versionOf(options), options.palette_size.value_or(std::min(entries, kMaxDefaultEntries)), is_bundle};
}

/// Writes what `encodeSog` gave for loose files. `folder` is empty, or ends with a slash.
Task<> writeLooseFiles(Writing& writing, std::string folder, Blobs files) {
  const std::vector<std::string> names = fileNames(writing.scene.format.sh_degree);
  for (const std::string& name : names) co_await writing.context.host.write(folder + name, takeFirst(files, 1));
}

template <bool kIsBundle>
Task<> writeOneSog(Writing& writing) {
  const bool shares_work = writing.uses_workers && writing.scene.maxCount() >= kMinSplatsForWorkers;
  writing.context.useWorkers("convert", shares_work ? kMaxSogWorkers : 0);
  co_await writing.hold(ImageWriter::storeForm(versionOf(writing.options)), "A SOG");
  const auto count = static_cast<uint32_t>(co_await writing.nonZeroCount());
  const SogSettings settings = settingsFor(count, writing.options, kIsBundle);
  Blobs files = co_await encodeSog(writing.context, writing.encoder.store(), std::span(&count, 1), settings,
                                   traitMembers(writing.scene.traits), writing.encoder.drift(), writing.progress);
  if (kIsBundle) {
    co_await writing.context.host.write("", std::move(files));
  } else {
    co_await writeLooseFiles(writing, "", std::move(files));
  }
}

/// Makes each SOG of a streamed scene in a task of its own. The environment's is the last.
class PartWriter {
 public:
  PartWriter(Writing& writing, const LevelTree& tree)
      : writing_(writing),
        tree_(tree),
        index_(countLeaves(tree), writing.options.file_splats),
        trait_members_(traitMembers(writing.scene.traits)) {}

  Task<> write(Progress progress) {
    const bool has_environment = !tree_.environment.empty();
    const auto start = [&](size_t part) {
      const uint64_t count = isEnvironment(part) ? countIn(tree_.environment) : index_.files()[part].count;
      return writing_.context.run("convert.encodePart", progress.part(count, tree_.store.count()),
                                  [this, part, count] { return makeArguments(part, count); });
    };
    const auto finish = [&](size_t part, Blobs results) { return writePart(part, std::move(results)); };
    co_await writing_.context.forEach(index_.files().size() + has_environment, start, finish);
    const char* ending = writing_.options.bundles_files ? ".sog" : "/meta.json";
    const std::string json = index_.describe(ending, has_environment ? kEnvironmentName : "", trait_members_);
    co_await writing_.context.write("lod-meta.json", asBytes(json));
  }

 private:
  static constexpr const char* kEnvironmentName = "env";

  static std::vector<std::vector<uint64_t>> countLeaves(const LevelTree& tree) {
    std::vector<std::vector<uint64_t>> counts;
    for (const std::vector<Extents>& level : tree.levels) {
      std::ranges::transform(level, std::back_inserter(counts.emplace_back()), countIn);
    }
    return counts;
  }

  bool isEnvironment(size_t part) const { return part == index_.files().size(); }

  Task<Blobs> makeArguments(size_t part, uint64_t count) {
    Extents extents;
    std::vector<uint32_t> runs;
    const auto add_run = [&](const Extents& run) {
      extents.insert(extents.end(), run.begin(), run.end());
      runs.push_back(static_cast<uint32_t>(countIn(run)));
    };
    if (isEnvironment(part)) {
      add_run(tree_.environment);
    } else {
      const IndexWriter::File& file = index_.files()[part];
      for (const size_t leaf : file.leaves) add_run(tree_.levels[file.level][leaf]);
    }
    Context& context = writing_.context;
    const RowLayout& layout = tree_.store.layout();
    const PartArguments given{layout.sh_degree, settingsFor(count, writing_.options, writing_.options.bundles_files)};
    Blobs arguments = co_await context.message(given);
    co_await context.append(arguments, asBytes(std::span(runs)));
    co_await context.append(arguments, asBytes(trait_members_));
    moveAll(co_await tree_.store.copyPages(extents, layout), arguments);
    co_return arguments;
  }

  Task<> writePart(size_t part, Blobs results) {
    const PartLosses losses = co_await takeValue<PartLosses>(results);
    writing_.encoder.drift().add(losses.drift);
    for (size_t i = 0; i < Clamps::kAttributeCount; ++i) writing_.encoder.clamps().counts[i] += losses.clamps.counts[i];
    Buffer<Bounds> bounds;
    co_await readAll(takeFirst(results, 1), bounds);
    for (size_t run = 0; !isEnvironment(part) && run < bounds.size(); ++run) {
      index_.growLeaf(index_.files()[part].leaves[run], bounds[run]);
    }
    const std::string name = isEnvironment(part) ? kEnvironmentName : index_.files()[part].name;
    if (writing_.options.bundles_files) {
      co_await writing_.context.host.write(name + ".sog", std::move(results));
    } else {
      co_await writeLooseFiles(writing_, name + "/", std::move(results));
    }
  }

  Writing& writing_;
  const LevelTree& tree_;
  IndexWriter index_;
  std::string trait_members_;
};

/// How long the tree of a streamed SOG takes, and how long its files take.
std::pair<double, double> streamedWeights(const WriteOptions& options) {
  if (!options.make_levels) return {1, 10};
  return {options.make_levels->quality == Quality::kBest ? 250 : 10, 15};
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
  PartWriter parts(writing, tree);
  co_await parts.write(unit.part(weights.second));
}

FileFormat formatFor(const WriteOptions& options, Task<> (*write)(Writing&), double weight) {
  const int version = versionOf(options);
  FileFormat format{
      {.name = text({"SOG version ", version}), .axes = "RDF", .max_sh_degree = version + 1}, write, weight};
  format.records_extras = true;
  if (version == 2) format.opacity_hint.text = "Version 3 holds opacities up to 1.56.";
  format.drift_hint.text =
      "It has 65,536 steps along each axis, finest near the origin. Crop distant splats, translate the dense part to "
      "the origin, or write PLY.";
  return format.withMarkedComments();
}

}  // namespace

FileFormat bundleFormat(const WriteOptions& options) { return formatFor(options, writeOneSog<true>, 10); }

FileFormat folderFormat(const WriteOptions& options) { return formatFor(options, writeOneSog<false>, 10); }

FileFormat streamedFormat(const WriteOptions& options) {
  const auto [tree, files] = streamedWeights(options);
  FileFormat format = formatFor(options, writeStreamed, tree + files);
  format.needs.takes_levels = !options.make_levels;
  return format;
}

}  // namespace splatpack::sog
