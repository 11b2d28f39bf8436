#pragma once

#include "formats/webp/pixel_stream.hpp"

namespace splatpack::webp {

/// One of the four reversible steps that an encoder may take before entropy coding.
class Transform {
 public:
  enum Kind : uint32_t { kPredictor, kCrossColor, kSubtractGreen, kPalette, kKindCount };

  /// `width` is the width of the rows that `undo` produces.
  Status read(BitReader& reader, TableBudget& budget, Kind kind, uint32_t width, uint32_t height);

  /// The width of the rows that `undo` takes. It is smaller if a small palette packs several pixels into one.
  uint32_t codedWidth() const { return kind_ == kPalette ? tilesAcross(width_, data_.tile_bits) : width_; }

  /// Undoes the step for each row in turn, in place. Up to three pixels past a row's end may be overwritten.
  void undo(uint32_t* row, uint32_t y);

 private:
  void addPredictions(uint32_t* row, uint32_t y);
  void addCrossColor(uint32_t* row, uint32_t y) const;
  void expandPalette(uint32_t* row) const;

  Kind kind_ = kSubtractGreen;
  uint32_t width_ = 0;
  TileImage data_;
  /// The predictor's last row, or the palette's colours.
  Buffer<uint32_t> pixels_;
};

}  // namespace splatpack::webp
