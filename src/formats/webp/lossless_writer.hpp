#pragma once

#include "formats/webp/prefix_writer.hpp"

namespace splatpack::webp {

/// Prefix codes can change at each multiple of this many rows.
inline constexpr uint32_t kBandRows = 16;

/// What each pixel is predicted from. Only its difference from the prediction is coded.
struct Prediction {
  /// The pixel on the left or, at the start of a row, the pixel above.
  bool uses_previous = false;
  /// Red and blue are also predicted to change as much as green does.
  bool uses_green = false;
};

/// Writes RGBA pixels as a lossless WebP file (RFC 9649). A general encoder searches for good predictors. This one is
/// told which to use, since its caller has chosen the pixels to be cheap under them.
///
/// `band_starts` lists the rows after the first at which new prefix codes begin, in rising order.
Status writeLossless(std::span<const uint32_t> pixels, uint32_t width, Prediction prediction,
                     std::span<const uint32_t> band_starts, BitWriter& out);

}  // namespace splatpack::webp
