#pragma once

#include "formats/sog/meta_writer.hpp"
#include "formats/sog/writer.hpp"

// From splats to the files of one SOG, with every splat rounded alike.
namespace splatpack::sog {

/// Gives what `packSog` does. The store is of `ImageWriter::storeLimits`,
/// and has a splat at least. Splats are reordered only within the runs whose lengths are given.
Task<Blobs> encodeSog(Context& context, const SplatStore& store, std::span<const uint32_t> runs, SogSettings settings,
                      std::string trait_members, Drift& drift, Progress progress);

/// Arguments: the lengths of runs, and then their `Point`s. Results: the ids, with each run in spatial order.
Task<Blobs> orderPointsTask(Context& context, Blobs arguments, Progress progress);

/// Arguments: a `Codec`, and then the bytes.
Task<Blobs> compressTask(Context& context, Blobs arguments, Progress progress);

}  // namespace splatpack::sog
