#include "formats/sog/tasks.hpp"

#include <numeric>

#include "formats/sog/encode.hpp"
#include "formats/sog/rate_encode.hpp"
#include "scene/source.hpp"
#include "splat/extents.hpp"
#include "write/palette_search.hpp"

namespace splatpack::sog {
namespace {

Task<SplatStore> storeRows(RowStore& rows, int version, Clamps& clamps) {
  SplatStore store(rows.layout().sh_degree, ImageWriter::storeLimits(version));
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
  co_return store;
}

/// Gives the part's files, and replaces its rows with the rounded ones, without their SH.
Task<Blobs> encodeRounded(Context& context, const PartArguments& part, std::span<const uint32_t> runs,
                          std::string trait_members, RowStore& rows, Drift& drift) {
  rate::WeighedSplats weighed;
  weighed.splats = co_await rows.takeTable();
  const float price = co_await rate::weighForPsnr(*part.psnr, part.appearance, weighed);
  std::vector<uint32_t> ids(weighed.splats.count());
  std::iota(ids.begin(), ids.end(), 0U);
  SogRateEncoder encoder(context, weighed, part.settings, std::move(trait_members));
  // Readers expect all parts of a scene to have one SH degree.
  EncodedScene encoded = co_await encoder.encodeRuns(ids, price, {runs, part.sh_degree, false, part.is_for_site});
  drift = encoded.drift;
  rows = RowStore(context, RowLayout());
  co_await rows.add(encoded.decoded);
  co_await rows.flush();
  co_return std::move(encoded.files);
}

Task<Blobs> encodePartTask(Context& context, Blobs arguments, Progress progress) {
  const PartArguments part = co_await takeValue<PartArguments>(arguments);
  Buffer<uint32_t> runs;
  Buffer<char> trait_members;
  co_await readAll(takeFirst(arguments, 1), runs);
  co_await readAll(takeFirst(arguments, 1), trait_members);
  const std::string members(trait_members.data(), trait_members.size());
  RowStore rows(context, RowLayout{part.sh_degree});
  co_await rows.addPages(std::move(arguments));

  PartLosses losses;
  Blobs files;
  if (part.psnr) files = co_await encodeRounded(context, part, runs.span(), members, rows, losses.drift);
  const SplatStore store = co_await storeRows(rows, part.settings.version, losses.clamps);
  if (!part.psnr)
    files = co_await encodeSog(context, store, runs.span(), part.settings, members, losses.drift, progress);
  if (part.psnr) progress.set(1.0);

  std::vector<Bounds> bounds(runs.size());
  for (size_t run = 0, first = 0; run < runs.size(); first += runs[run++]) {
    store.readBlocks(first, runs[run], [&](const Block& block, size_t /*at*/) { growByExtents(block, bounds[run]); });
  }
  Blobs results = co_await context.message(losses);
  co_await context.append(results, asBytes(std::span(bounds)));
  moveAll(std::move(files), results);
  co_return results;
}

}  // namespace

TaskTable encodingTasks() {
  static constexpr TaskEntry kTasks[] = {{"convert.orderPoints", orderPointsTask},
                                         {"convert.seedPalette", seedPaletteTask},
                                         {"convert.improveLabels", improveLabelsTask},
                                         {"convert.compress", compressTask},
                                         {"convert.encodePart", encodePartTask}};
  return kTasks;
}

}  // namespace splatpack::sog
