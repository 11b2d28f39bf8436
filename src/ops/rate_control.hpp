#pragma once

#include "rate/sensitivity.hpp"
#include "scene/row_store.hpp"
#include "splat/drift.hpp"
#include "splatpack/gaussians.hpp"
#include "splatpack/write_options.hpp"

namespace splatpack {

/// A whole file, and what a reader will make of it.
struct EncodedScene {
  Blobs files;
  raster::SplatTable decoded;
  /// From the format's own steps, without those that were chosen to save bytes.
  Drift drift;
};

/// Writes a type of file at any price for a bit. It is made for some weighed splats, which outlive it.
class RateEncoder {
 public:
  virtual ~RateEncoder() = default;

  /// `ids` lists the splats to keep, in rising order. There is at least one. Unless `sh_degree` is given, the
  /// encoder chooses it.
  virtual Task<EncodedScene> encode(std::span<const uint32_t> ids, float price, std::optional<int> sh_degree) = 0;
};

using RateEncoderFactory = std::function<std::unique_ptr<RateEncoder>(const rate::WeighedSplats&)>;

struct RateRequest {
  /// They have `max_bytes`, `min_psnr` or both.
  const WriteOptions& options;
  const Traits& traits;
  /// The highest opacity that the refit may give.
  float max_opacity;
  RateEncoderFactory make_encoder;
};

struct RateResult {
  Blobs files;
  Drift drift;
  EncodedReport report;
};

/// Empties a store, which has a splat at least, into the best file that meets a target. It fails if none can.
Task<RateResult> controlRate(Context& context, RowStore& store, RateRequest request, Progress progress);

}  // namespace splatpack
