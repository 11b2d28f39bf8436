#pragma once

#include "formats/sog/blind.hpp"
#include "formats/sog/writer.hpp"
#include "scene/context.hpp"
#include "splat/drift.hpp"
#include "splat/sanitize.hpp"
#include "splatpack/gaussians.hpp"
#include "write/store.hpp"

// From splats to the files of one SOG.
namespace splatpack::sog {

struct SogSettings {
  int version = 2;
  /// The most entries of the palette.
  size_t palette_size = 1;
  /// Whether the files become one ZIP archive.
  bool is_bundle = false;
  Rounding rounding{};
  /// Only for a SOG that is made on the thread which has this.
  const BlindWriter* blind = nullptr;
};

/// The members that `meta.json` and `lod-meta.json` have for a scene's traits, as JSON text.
std::string traitMembers(const Traits& traits);

/// Of those, `model` alone.
std::string modelMember(const Traits& traits);

/// The images, and `meta.json` last.
std::vector<std::string> fileNames(int sh_degree, const BlindWriter* blind);

/// Gives a blob for each of `fileNames`, or the pieces of their archive. The store is of `ImageWriter::storeLimits`,
/// and has a splat at least. Splats are reordered only within the runs whose lengths are given.
Task<Blobs> encodeSog(Context& context, const SplatStore& store, std::span<const uint32_t> runs, SogSettings settings,
                      std::string trait_members, Drift& drift, Progress progress);

// The task `convert.encodePart` makes one SOG of a streamed scene. Its arguments are a `PartArguments`, the lengths of
// the runs, the trait members, and pages of rows. Its results are a `PartLosses`, the `Bounds` of each run, and then
// what `encodeSog` gives.

struct PartArguments {
  int sh_degree = 0;
  SogSettings settings;
};

struct PartLosses {
  Clamps clamps;
  Drift drift;
};

/// The tasks of the `convert` module.
TaskTable encodingTasks();

}  // namespace splatpack::sog
