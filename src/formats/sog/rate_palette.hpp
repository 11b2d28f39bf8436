#pragma once

#include "formats/sog/reader.hpp"
#include "rate/even_codebook.hpp"
#include "rate/sensitivity.hpp"
#include "write/palette.hpp"

namespace splatpack::sog {

/// The SH of a file, as it was chosen at one price.
struct RatePalette {
  /// It can be lower than the scene's. At 0, there is no palette.
  int sh_degree = 0;
  size_t size = 0;
  /// By a splat's id. The most common entries have the lowest labels.
  Buffer<uint32_t> labels;
  rate::EvenCodebook codebook;
  /// The centroid image, which has a pixel for each coefficient of each entry.
  Buffer<uint32_t> pixels;

  size_t width() const { return kEntriesPerRow * shCoefficients(sh_degree); }
  /// A splat's SH value, numbered as in a `SplatTable`. It is zero above the degree.
  float valueOf(uint32_t id, size_t value) const {
    if (value >= shValues(sh_degree)) return 0;
    return codebook[pixels[labels[id] * shCoefficients(sh_degree) + value / 3] >> (8 * (value % 3)) & 255];
  }
};

/// Palettes of growing sizes for one scene. Each splat takes its nearest entry from the one that is worth its bits, so
/// a splat that hardly shows has a common, cheap label. The file's palette is the entries that were taken. Its size
/// thus follows from the price, and the costly searches serve every price.
class PaletteTiers {
 public:
  PaletteTiers(const rate::WeighedSplats& weighed, size_t max_entries) : weighed_(weighed), max_entries_(max_entries) {}

  /// Makes the first tier, whose one entry is zero, unless that has been done.
  Status open();

  /// Sets the labels of some splats. Returns whether a further tier would be of use. The caller then makes a `Palette`
  /// of `rows()` with `nextSize()` entries, gives it to `add`, and chooses again.
  Result<bool> chooseLabels(std::span<const uint32_t> ids, float price, RatePalette& palette) const;
  ShRows rows() const;
  size_t nextSize() const;
  Status add(Palette& tier);

  /// Completes a palette whose labels have been chosen. Unless `sh_degree` is given, it is chosen here.
  Status makeEntries(std::span<const uint32_t> ids, float price, std::optional<int> sh_degree,
                     RatePalette& palette) const;

 private:
  /// A splat's nearest entry in one tier. Labels run on through all tiers.
  struct Nearest {
    uint32_t label;
    float squared_distance;
  };
  struct Tier {
    size_t size;
    Buffer<Nearest> nearest;
  };

  Float4 loadSh(uint32_t id, size_t column) const;
  /// Adds a tier. `entry_of(id)` gives a splat's label within it, and that entry's values.
  template <typename EntryOf>
  Status addTier(size_t size, const EntryOf& entry_of);

  const rate::WeighedSplats& weighed_;
  size_t max_entries_;
  /// Each splat's SH as f16, padded with zeros to `width_` values.
  Buffer<uint16_t> halves_;
  size_t width_ = 0;
  float peak_ = 0;
  /// The error for each squared step of one of a splat's SH values.
  Buffer<float> weights_;
  std::vector<Tier> tiers_;
  size_t entries_ = 0;
  /// Whether the last tier holds every different vector.
  bool is_complete_ = false;
};

}  // namespace splatpack::sog
