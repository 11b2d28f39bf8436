#include "lod/screen_metrics.hpp"

#include <cmath>

#include "core/simd_math.hpp"

namespace splatpack::lod {
namespace {

/// The ranks that a leaf loses for each radian, roughly, that it lies outside the frustum.
constexpr float kFalloff = 12 * kRanksPerOctave;
constexpr int kMaxHoleRankLost = 4 * kRanksPerOctave;
constexpr int kUnseen = -4096;
/// A leaf that is about `kOutsideAngle` radians or more outside the frustum keeps this fraction of its weight.
constexpr float kOutsideShare = 0.04F;
constexpr float kOutsideAngle = 0.25F;

/// Uses a float's bits as its logarithm, which is accurate to a tenth of an octave.
Int4 rankOf(Float4 pixels) {
  static_assert(kRanksPerOctave == 1 << 4);
  return (bitsOf(pixels) >> (kMantissaBits - 4)) + (kRankOfOnePixel - kExponentBias * kRanksPerOctave);
}

struct Box4 {
  std::array<Float4, 3> centre;
  std::array<Float4, 3> half;
  Float4 diagonal;

  explicit Box4(const Boxes& boxes) : diagonal(Float4::load(boxes.diagonal.data())) {
    for (size_t axis = 0; axis < 3; ++axis) {
      centre[axis] = Float4::load(boxes.centre[axis].data());
      half[axis] = Float4::load(boxes.half[axis].data());
    }
  }

  /// Returns the distance from the eye to the nearest point of the box.
  Float4 distanceFrom(const Eye& eye) const {
    Float4 squares = 0.0F;
    for (size_t axis = 0; axis < 3; ++axis) {
      const Float4 gap = max(abs(centre[axis] - eye.position[axis]) - half[axis], 0.0F) * eye.axis_scale[axis];
      squares = squares + gap * gap;
    }
    return max(sqrt(squares), eye.min_distance);
  }

  /// Returns how far the box lies outside the frustum plane that it is farthest outside of, or zero if it is outside
  /// none.
  Float4 distanceOutside(const Eye& eye) const {
    Float4 outside = 0.0F;
    for (const auto& plane : eye.planes) {
      Float4 inside = plane[3];
      for (size_t axis = 0; axis < 3; ++axis) {
        const Float4 normal = plane[axis];
        inside = inside + centre[axis] * normal + half[axis] * abs(normal);
      }
      outside = max(outside, -inside);
    }
    return outside;
  }
};

}  // namespace

void Boxes::set(size_t lane, std::span<const float> bound) {
  float squares = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const float radius = bound[3 + axis] / 2 - bound[axis] / 2;
    half[axis][lane] = radius;
    centre[axis][lane] = bound[axis] + radius;
    squares += radius * radius;
  }
  diagonal[lane] = 2 * std::sqrt(squares);
}

void measure(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<LeafMetrics> metrics) {
  static_assert(sizeof(LeafMetrics) == sizeof(int32_t));
  for (size_t i = 0; i < boxes.size(); ++i) {
    const Box4 box(boxes[i]);
    Int4 rank = kUnseen;
    Int4 hole_rank = 0;
    Int4 visible = 0;
    for (const Eye& eye : eyes) {
      const Float4 distance = box.distanceFrom(eye);
      const Float4 outside = box.distanceOutside(eye);
      const Float4 diagonal = box.diagonal * eye.scale;
      const Int4 size = rankOf(clamp(diagonal / distance, 0.0F, kLargestSize) * eye.focal);
      const Int4 lost = roundToInt(clamp(outside / (distance + diagonal), 0.0F, 1.0F) * kFalloff);
      rank = max(rank, size - lost);
      hole_rank = max(hole_rank, size - min(lost, kMaxHoleRankLost));
      visible = visible | (outside <= 0.0F);
    }
    ((rank & 0xFFFF) | (min(hole_rank, kRanks - 1) << 16) | (visible & (1 << 24))).store(&metrics[4 * i]);
  }
}

void computeWeights(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<float> weights) {
  for (size_t i = 0; i < boxes.size(); ++i) {
    const Box4 box(boxes[i]);
    Float4 weight = 0.0F;
    for (const Eye& eye : eyes) {
      const Float4 distance = box.distanceFrom(eye);
      const Float4 diagonal = box.diagonal * eye.scale;
      // Model the leaf as a square whose side is half the diagonal, and which lies a quarter of the diagonal inside the
      // box.
      const Float4 across = clamp(diagonal / (distance + diagonal / 4), 0.0F, kLargestSize) * (eye.focal / 2);
      const Float4 outside = clamp(box.distanceOutside(eye) / ((distance + diagonal) * kOutsideAngle), 0.0F, 1.0F);
      const Float4 pixels = min(across * across, eye.pixels) * lerp(1.0F, kOutsideShare, outside);
      weight = max(weight, pixels * across);
    }
    weight.store(&weights[4 * i]);
  }
}

uint8_t densityRankOf(uint32_t count) {
  const Int4 rank = rankOf(std::sqrt(static_cast<float>(count))) - kRankOfOnePixel;
  return static_cast<uint8_t>(min(rank, kRanks - 1).lane<0>());
}

}  // namespace splatpack::lod
