#include "accessor/rules.hpp"

#include <cmath>

namespace splatpack::accessor {
namespace {

/// The largest change that rounding to 8 bits can make to the length of a vector and of a quaternion.
constexpr float kVectorTolerance = 0.00674F;
constexpr float kQuaternionTolerance = 0.00769F;
constexpr float kToleranceEachWeight = 2e-7F;

template <size_t kSize>
bool isOffUnit(const float* vector, float tolerance) {
  float squared = 0;
  for (size_t i = 0; i < kSize; i++) squared += vector[i] * vector[i];
  return std::abs(std::sqrt(squared) - 1) > tolerance;
}

}  // namespace

bool holds(Rule rule, const float* elements, size_t count, size_t stride) {
  const auto none = [=](const auto& breaks) {
    for (size_t i = 0; i < count; i++) {
      if (breaks(elements + i * stride)) return false;
    }
    return true;
  };
  switch (rule) {
    case Rule::kNormal:
      return none([](const float* v) { return isOffUnit<3>(v, kVectorTolerance); });
    case Rule::kTangent:
      return none([](const float* v) { return isOffUnit<3>(v, kVectorTolerance) || std::abs(v[3]) != 1; });
    case Rule::kRotation:
      return none([](const float* q) { return isOffUnit<4>(q, kQuaternionTolerance); });
    case Rule::kColor:
      return none([](const float* value) { return *value < 0 || *value > 1; });
    case Rule::kInverseBind:
      return none([](const float* m) { return m[3] != 0 || m[7] != 0 || m[11] != 0 || m[15] != 1; });
    case Rule::kTime:
      return none([=](const float* time) { return *time < 0 || (time != elements && *time <= *(time - stride)); });
  }
  return true;
}

uint32_t influenceFaults(const float* arrays, size_t count, size_t sets, uint32_t joint_count) {
  uint32_t faults = 0;
  for (size_t vertex = 0; vertex < count; vertex++) {
    const auto joint = [=](size_t slot) { return arrays[(slot / 4 * 2 * count + vertex) * 4 + slot % 4]; };
    const auto weight = [=](size_t slot) { return arrays[((slot / 4 * 2 + 1) * count + vertex) * 4 + slot % 4]; };
    float sum = 0;
    float tolerance = 0;
    for (size_t slot = 0; slot < 4 * sets; slot++) {
      if (joint(slot) >= static_cast<float>(joint_count)) faults |= kUnknownJoint;
      if (weight(slot) < 0) faults |= kNegativeWeight;
      if (!(weight(slot) > 0)) continue;
      sum += weight(slot);
      tolerance += kToleranceEachWeight;
      for (size_t earlier = 0; earlier < slot; earlier++) {
        if (weight(earlier) > 0 && joint(earlier) == joint(slot)) faults |= kRepeatedJoint;
      }
    }
    if (std::abs(sum - 1) > tolerance) faults |= kWeightSum;
  }
  return faults;
}

}  // namespace splatpack::accessor
