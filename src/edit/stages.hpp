#pragma once

#include <functional>
#include <vector>

#include "edit/edit_block.hpp"
#include "splat/axes.hpp"
#include "splatpack/steps.hpp"

// Each edit is a stage from block to block. Values that it does not touch keep their bits.
namespace splatpack::stages {

/// It gets a scene's blocks in their order, and must bear NaNs and rotations of any length.
using Stage = std::function<void(EditBlock&)>;

/// Which splats a stage that selects leaves: those that pass its test, or the others.
enum class Keep { kPassing, kFailing };

/// `p' = scale·rotation·p + shift`. `rotation` is orthogonal; unless it is the identity, blocks have
/// `kMaxRotatedShDegree` at most.
Stage move(const Matrix3& rotation, double scale, const Point3& shift);

/// A centre passes if it lies in the box or the sphere, its surface included.
Stage box(const Point3& min, const Point3& max, Keep keep);
Stage sphere(const Point3& centre, double radius, Keep keep);

/// Keeps splats that are valid and at least this opaque.
Stage visible(float min_opacity);

/// A number that each splat has. `kSize` is the largest scale.
enum class Measure { kSize, kOpacity, kColor, kLogScale, kRotation, kSh, kExtra };

/// A splat passes if `component` of its measure lies from `min` to `max`.
Stage range(Measure measure, size_t component, double min, double max, Keep keep);

/// The nth splat to reach this stage passes if bit `n % 8` of byte `n / 8` is there and is set.
Stage listed(std::vector<uint8_t> bits, Keep keep);

/// Turns linear light into sRGB. SH gets the slope of that curve at the base colour.
Stage encodeSrgb();

/// Moves centres that were shifted toward the origin back. They are then compared as doubles.
Stage unshift(const Point3& shift);

/// Drops the first `count` splats that reach it.
Stage skip(uint64_t count);

}  // namespace splatpack::stages
