#pragma once

#include "splat/windowed_reader.hpp"

namespace splatpack::sog {

inline constexpr int kMaxDegree = 4;
/// Version 3 allows 2^24, but a WebP image has too few rows for more than this.
inline constexpr size_t kMaxPaletteEntries = 1 << 20;
inline constexpr size_t kPixelBytes = 4;
/// How many palette entries one row of the centroid image holds.
inline constexpr size_t kEntriesPerRow = 64;
/// In versions 1 and 2, a rotation's alpha is this plus the index of its largest component.
inline constexpr int32_t kFirstRotationMode = 252;

/// Lookup tables that decode each byte of an image. The codebooks, bounds and opacity curves of every version are
/// converted to these.
struct Tables {
  using Table = std::array<float, 256>;

  std::array<Table, 3> log_scale;
  std::array<Table, 3> color;
  Table opacity;
  Table sh;
  /// The bounds of the positions in log space, where a coordinate p is stored as `sign(p)·ln(1 + |p|)`.
  std::array<double, 3> min_position;
  std::array<double, 3> max_position;
};

/// Turns the RGBA pixels of a SOG's images into splats.
class Reader : public WindowedReader {
 public:
  enum Image { kMeansLow, kMeansHigh, kRotations, kScales, kColors, kLabels };

  /// How many entries `paletteWindow` holds.
  static constexpr size_t kPaletteBatch = 1024;

  /// Starts a file, with an empty palette. There is no window of labels at degree 0.
  Status open(int version, int sh_degree, size_t palette_entries);
  Tables& tables() { return tables_; }

  /// The caller copies pixels of the centroid image here. The entries are consecutive in that image.
  MutableBytes paletteWindow() { return palette_window_.span(); }
  /// Appends the window's first `entries` entries to the palette, stopping when the palette is full.
  void addToPalette(size_t entries);

 private:
  void decode(size_t first, Block& block) const override;
  void decodePositions(size_t first, Block& block) const;
  void decodeSh(const uint8_t* labels, Block& block) const;

  Tables tables_{};
  int version_ = 0;
  int sh_degree_ = 0;
  /// The palette as byte codes, in the order of a block's SH rows. As floats, the largest palette would take 72 MiB.
  Buffer<uint8_t> palette_;
  size_t palette_entries_ = 0;
  Buffer<uint8_t> palette_window_;
};

}  // namespace splatpack::sog
