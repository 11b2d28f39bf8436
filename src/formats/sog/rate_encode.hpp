#pragma once

#include "formats/sog/meta_writer.hpp"
#include "formats/sog/rate_palette.hpp"
#include "ops/rate_control.hpp"

namespace splatpack::sog {

/// Writes ordinary SOG files in which each value is only as exact as its splat's sensitivity deserves.
class SogRateEncoder final : public RateEncoder {
 public:
  SogRateEncoder(Context& context, const rate::WeighedSplats& weighed, const SogSettings& settings,
                 std::string trait_members)
      : context_(context),
        weighed_(weighed),
        settings_(settings),
        trait_members_(std::move(trait_members)),
        palettes_(weighed, settings.palette_size) {}

  Task<EncodedScene> encode(std::span<const uint32_t> ids, float price, std::optional<int> sh_degree) override;

  struct Options {
    /// Splats are reordered only within runs of these lengths.
    std::span<const uint32_t> runs;
    std::optional<int> sh_degree;
    /// Whether the decoded splats get their SH.
    bool decodes_sh;
    /// Whether only splatpack will read the file. Its codebooks and its grid of positions are then coarse, and unused
    /// codes stand for 0. Other programs frame a scene by the grid's bounds, and may expect codebooks to rise.
    bool is_for_site;
  };
  Task<EncodedScene> encodeRuns(std::span<const uint32_t> ids, float price, Options options);

 private:
  Task<> chooseLabels(std::span<const uint32_t> ids, float price, RatePalette& palette);

  Context& context_;
  const rate::WeighedSplats& weighed_;
  SogSettings settings_;
  std::string trait_members_;
  PaletteTiers palettes_;
};

}  // namespace splatpack::sog
