#include "splat/loss.hpp"

#include <algorithm>
#include <numbers>

#include "core/simd_math.hpp"
#include "splat/sanitize.hpp"

namespace splatpack {
namespace {

Float4 distance(const Lanes<3>& a, const Lanes<3>& b) {
  const Float4 x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
  return sqrt(x * x + y * y + z * z);
}

Float4 largestDifference(const Lanes<3>& a, const Lanes<3>& b) {
  return max(max(abs(a[0] - b[0]), abs(a[1] - b[1])), abs(a[2] - b[2]));
}

/// A rotation by 180° about one of its own axes leaves a Gaussian unchanged, so the largest component of the relative
/// rotation is taken as w. The angle is small, so it is computed from the other three components, which hold it more
/// precisely.
Float4 degreesBetween(const Lanes<4>& a, const Lanes<4>& b) {
  const Lanes<4> relative{
      a[3] * b[0] - a[0] * b[3] - a[1] * b[2] + a[2] * b[1], a[3] * b[1] + a[0] * b[2] - a[1] * b[3] - a[2] * b[0],
      a[3] * b[2] - a[0] * b[1] + a[1] * b[0] - a[2] * b[3], a[3] * b[3] + a[0] * b[0] + a[1] * b[1] + a[2] * b[2]};
  Float4 largest = 0.0F, rest = 0.0F;
  for (const Float4 component : relative) {
    rest = rest + min(largest, component * component);
    largest = max(largest, component * component);
  }
  const Float4 squared_sine = rest / (rest + largest);
  return sqrt(squared_sine) * (1.0F + squared_sine * (1.0F / 6)) * (360 / std::numbers::pi_v<float>);
}

Float4 relativeScaleError(const Lanes<3>& a, const Lanes<3>& b) {
  Float4 apart = 0.0F;
  // Two scales of zero differ by NaN, which `max` drops.
  for (size_t axis = 0; axis < 3; ++axis) apart = max(apart, abs(a[axis] - b[axis]));
  return 1.0F - exp(-apart);
}

/// `b` may have a lower degree.
void measureShRows(const Block& a, const Block& b, Column& errors) {
  const size_t all = shCoefficients(a.sh_degree), kept = shCoefficients(b.sh_degree);
  const auto before = [](size_t k, size_t end) {
    return Int4(0, 1, 2, 3) < static_cast<int32_t>(end - std::min(k, end));
  };
  for (size_t i = 0; i < a.count; ++i) {
    Float4 worst = 0.0F;
    for (size_t c = 0; c < 3; ++c) {
      for (size_t k = 0; k < all; k += 4) {
        const Int4 original = Int4::load(a.shRow(i) + 4 * (c * all + k)) & before(k, all);
        const Int4 unpacked = Int4::load(b.shRow(i) + 4 * (c * kept + std::min(k, kept))) & before(k, kept);
        worst = max(worst, abs(fromBits(original) - fromBits(unpacked)));
      }
    }
    errors[i] = maxLane(worst);
  }
}

void compare(const Block& a, const Block& b, LossMeter::Deviations& deviations) {
  Columns<LossMeter::kMeasureCount> errors;
  for (size_t i = 0; i < a.count; i += 4) {
    errors.store(
        i, {distance(a.position.load(i), b.position.load(i)), degreesBetween(a.rotation.load(i), b.rotation.load(i)),
            relativeScaleError(a.log_scale.load(i), b.log_scale.load(i)),
            largestDifference(a.color.load(i), b.color.load(i)), abs(a.opacity.load(i) - b.opacity.load(i)), 0.0F});
  }
  if (a.sh_degree > 0) measureShRows(a, b, errors[LossMeter::kSh]);
  for (size_t measure = 0; measure < LossMeter::kMeasureCount; ++measure) {
    LossMeter::Deviation deviation = deviations[measure];
    for (size_t i = 0; i < a.count; ++i) {
      // The square of a distance can overflow, and JSON has no infinity.
      const double error = std::min(std::numeric_limits<float>::max(), errors[measure][i]);
      deviation = {std::max(deviation.worst, error), deviation.sum + error};
    }
    deviations[measure] = deviation;
  }
}

}  // namespace

Status LossMeter::open(int sh_degree) {
  const int kept = std::min(sh_degree, kMaxPackedShDegree);
  by_layout_ = {};
  SPLATPACK_TRY(original_.setShDegree(sh_degree));
  SPLATPACK_TRY(kept_.setShDegree(kept));
  SPLATPACK_TRY(unpacked_.setShDegree(kept));
  for (size_t i = 0; i < kLayoutCount; ++i) SPLATPACK_TRY(packed_[i].allocate(static_cast<Layout>(i), kept));
  return window_.allocate(Layout::kFloats, sh_degree);
}

void LossMeter::add(size_t count) {
  for (size_t first = 0; first < count; first += kBlockSplats) {
    original_.count = kept_.count = unpacked_.count = std::min(kBlockSplats, count - first);
    decodeBlock(Layout::kFloats, original_.sh_degree, window_.at(first), {}, kept_);
    measureSh(kept_);
    const bool drops_sh = original_.sh_degree > kept_.sh_degree;
    if (drops_sh) decodeBlock(Layout::kFloats, original_.sh_degree, window_.at(first), {}, original_);
    for (size_t i = 0; i < kLayoutCount; ++i) {
      const auto layout = static_cast<Layout>(i);
      encodeBlock(layout, kept_, {}, packed_[i].at(0));
      decodeBlock(layout, kept_.sh_degree, packed_[i].at(0), {}, unpacked_);
      compare(drops_sh ? original_ : kept_, unpacked_, by_layout_[i]);
    }
  }
}

}  // namespace splatpack
