#pragma once

#include <functional>
#include <vector>

#include "edit/edit_block.hpp"
#include "splat/axes.hpp"
#include "splatpack/steps.hpp"

// Each edit is a stage from block to block. Values that it does not touch keep their bits.
namespace splatpack::stages {

/// A stage receives a scene's blocks in order. It must tolerate NaNs, and rotations of any length.
using Stage = std::function<void(EditBlock&)>;

/// Which splats a selecting stage keeps: those that pass its test, or those that fail it.
enum class Keep { kPassing, kFailing };

/// Applies `p' = scale·rotation·p + shift`. `rotation` is orthogonal. Unless it is the identity, the blocks' SH degree
/// must be at most `kMaxRotatedShDegree`.
Stage move(const Matrix3& rotation, double scale, const Point3& shift);

/// A centre passes if it lies in the box or the sphere, its surface included.
Stage box(const Point3& min, const Point3& max, Keep keep);
Stage sphere(const Point3& centre, double radius, Keep keep);

/// Keeps splats that are valid and at least this opaque.
Stage visible(float min_opacity);

/// A per-splat value that a range can test. `kSize` is the largest of the three scales.
enum class Measure { kSize, kOpacity, kColor, kLogScale, kRotation, kSh, kExtra };

/// A splat passes if `component` of its measure lies from `min` to `max`.
Stage range(Measure measure, size_t component, double min, double max, Keep keep);

/// The nth splat to reach this stage passes if bit `n % 8` of byte `n / 8` is set. Missing bytes count as zero.
Stage listed(std::vector<uint8_t> bits, Keep keep);

/// Converts linear colours to sRGB. SH is multiplied by the slope of the sRGB curve at the base colour.
Stage encodeSrgb();

/// Adds back the shift that moved the centres toward the origin. Later stages then compare the centres as doubles.
Stage unshift(const Point3& shift);

/// Drops the first `count` splats that reach it.
Stage skip(uint64_t count);

}  // namespace splatpack::stages
