#pragma once

#include "raster/picture.hpp"

namespace splatpack::raster {

// These functions take two pictures of one size. They ignore differences in alpha.

/// The mean squared difference of red, green and blue, each from 0 to 1.
double meanSquaredError(const Picture& a, const Picture& b);

/// The side of SSIM's window, and so of the smallest picture that has a score.
inline constexpr uint32_t kSsimWindow = 11;

/// The mean structural similarity of their luma, after Wang and others (2004): a Gaussian window with a standard
/// deviation of 1.5 pixels, at each place where it fits.
Result<double> structuralSimilarity(const Picture& a, const Picture& b);

/// Returns a picture of three times the width: `a`, `b`, and the absolute difference of each channel times eight.
Result<Picture> sideBySide(const Picture& a, const Picture& b);

}  // namespace splatpack::raster
