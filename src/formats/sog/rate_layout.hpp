#pragma once

#include "formats/sog/meta_writer.hpp"
#include "formats/sog/writer.hpp"
#include "rate/sensitivity.hpp"

namespace splatpack::sog {

/// Which splat each pixel of a rate-controlled SOG holds. Splats of similar importance form bands of rows, which have
/// prefix codes of their own. Within a band they follow a Hilbert curve, so each lies near the one before it.
struct RateLayout {
  MeanGrid grid;
  ImageSize size{};
  /// The id of the splat in each pixel.
  Buffer<uint32_t> order;
  /// The rows at which the bands after the first begin.
  std::vector<uint32_t> band_starts;

  /// Splats stay within the runs whose lengths are given. The grid's steps are made as long as `min_steps`, if they are
  /// shorter. `drift` gets the moves to the nearest points of the finest grid.
  Status arrange(const rate::WeighedSplats& weighed, std::span<const uint32_t> ids, std::span<const uint32_t> runs,
                 const std::array<float, 3>& min_steps, Drift& drift);
};

}  // namespace splatpack::sog
