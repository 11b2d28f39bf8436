#pragma once

#include <cstddef>
#include <cstdint>

// glTF's rules about values, with the tolerances of the Khronos validator. A NaN is reported elsewhere; it breaks only
// the rules that ask for an exact value.
namespace splatpack::accessor {

enum class Rule : uint32_t { kNormal, kTangent, kRotation, kColor, kInverseBind, kTime };

/// Returns whether all `count` elements satisfy the rule. They start `stride` floats apart.
bool holds(Rule rule, const float* elements, size_t count, size_t stride);

enum InfluenceFault : uint32_t { kNegativeWeight = 1, kWeightSum = 2, kRepeatedJoint = 4, kUnknownJoint = 8 };

/// `arrays` holds, for each set, the four joints of each of `count` vertices, and then the four weights of each.
uint32_t influenceFaults(const float* arrays, size_t count, size_t sets, uint32_t joint_count);

}  // namespace splatpack::accessor
