#pragma once

#include "ops/rate_control.hpp"
#include "write/writing.hpp"

namespace splatpack {

/// The `FileFormat::weight` of a writer that has a target.
inline constexpr double kTargetWeight = 150;

/// Reads the whole scene, and gives the file that meets the options' `max_bytes` and `min_psnr`. It sets
/// `writing.encoded`.
Task<Blobs> encodeToTarget(Writing& writing, RateEncoderFactory make_encoder);

}  // namespace splatpack
