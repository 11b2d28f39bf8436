#pragma once

#include "raster/picture.hpp"

namespace splatpack::raster {

// Both measures take two pictures of one size, and ignore alpha.

/// The mean squared difference of red, green and blue, each from 0 to 1.
double meanSquaredError(const Picture& a, const Picture& b);

/// The side of SSIM's window, and so of the smallest picture that has a score.
inline constexpr uint32_t kSsimWindow = 11;

/// The mean structural similarity of their luma, after Wang and others (2004): a Gaussian window with a standard
/// deviation of 1.5 pixels, at each place where it fits.
Result<double> structuralSimilarity(const Picture& a, const Picture& b);

}  // namespace splatpack::raster
