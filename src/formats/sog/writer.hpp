#pragma once

#include "splat/sanitize.hpp"
#include "write/codebook.hpp"
#include "write/palette.hpp"

namespace splatpack::sog {

/// Makes the images and the numbers of one SOG, of version 2 or 3.
class ImageWriter {
 public:
  enum Image { kMeansLow, kMeansHigh, kQuats, kScales, kColors, kCentroids, kLabels };

  /// Splats are ordered down to runs this short, so that neighbouring pixels are alike and compress well.
  static constexpr size_t kOrderRun = 1;

  static SplatStore::Form storeForm(int version);

  /// For the splats `ids`, at least one, of a store of `storeForm(version)`. Both must outlast the writer.
  /// Lets go of any SOG before.
  Status open(const SplatStore& store, std::span<const uint32_t> ids, int version, size_t palette_size);

  /// Works on the SH palette, until it is ready, and with it every image and codebook.
  Status step();
  bool isReady() const { return is_ready_; }

  /// Of the centres, in log space.
  const Bounds& meanBounds() const { return means_; }
  float peakOpacity() const { return peak_opacity_; }
  size_t paletteSize() const { return palette_.size(); }
  /// Of `kScales`, `kColors` or `kCentroids`.
  const Codebook& codebook(Image image) const { return image == kScales ? scales_ : image == kColors ? colors_ : sh_; }

  size_t width(Image image) const;
  size_t height(Image image) const;
  /// Fills `pixels()` with an image's RGBA.
  Status draw(Image image);
  std::span<const uint32_t> pixels() const { return pixels_.span(); }

 private:
  Int4 splatPixels(Image image, const Block& block, size_t splat) const;
  void drawCentroids();

  const SplatStore* store_ = nullptr;
  std::span<const uint32_t> ids_;
  int version_ = 2;
  bool is_ready_ = false;
  Bounds means_;
  float peak_opacity_ = 0;
  Codebook scales_;
  Codebook colors_;
  Codebook sh_;
  Palette palette_;
  Buffer<uint32_t> pixels_;
};

}  // namespace splatpack::sog
