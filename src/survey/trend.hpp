#pragma once

#include "survey/subject.hpp"

namespace splatpack::survey {

/// A splat is smaller the closer a camera came to it, and larger on a side that no camera saw.
double logSizeOf(const Splat& splat);

/// Light multiplies a surface's own colour, so a dark thing shows as much of it in the logarithm as a white one.
double logBrightnessOf(const Splat& splat);

/// The least length of a `localTrend` that is clear.
inline constexpr double kClearTrend = 0.05;

/// The direction in which a value rises among splats that are close together, as a mean correlation. Such splats are
/// mostly of one material, so a dark thing on a white table does not mislead it.
Point3 localTrend(std::span<const Splat> splats, double (*value_of)(const Splat&));

}  // namespace splatpack::survey
