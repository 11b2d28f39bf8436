#pragma once

#include "core/bytes.hpp"
#include "formats/ply/header.hpp"

namespace splatpack::ply {

/// How much of a point cloud's body `findPointLogScale` needs.
inline constexpr size_t kPointSampleBytes = 8 << 20;

/// Returns the logarithm of the size at which the points of a cloud just close into a surface, in any unit of length.
///
/// `body` is the first `kPointSampleBytes` after the header, or all that there are. Eight bytes past it must be
/// readable. Faults of the file are left for its reader to report.
float findPointLogScale(const Header& header, Bytes body);

}  // namespace splatpack::ply
