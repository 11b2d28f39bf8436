#include "formats/ksplat/writer.hpp"

#include "splat/rows.hpp"

namespace splatpack::ksplat {
namespace {

using Centre = std::array<float, 3>;

/// Copies a row of SH from the block's order to the file's: degree by degree, then channel by channel.
template <size_t kValueBytes>
void reorderSh(const uint8_t* row, int degree, uint8_t* out) {
  const size_t coefficients = shCoefficients(degree);
  for (size_t first = 0, size = 3; first < coefficients; first += size, size += 2) {
    for (size_t channel = 0; channel < 3; ++channel) {
      for (size_t k = first; k < first + size; ++k, out += kValueBytes) {
        std::memcpy(out, row + (channel * coefficients + k) * kValueBytes, kValueBytes);
      }
    }
  }
}

Float4 cubeCentre(Float4 coordinate) {
  constexpr float kSide = BucketWriter::kCubeSide;
  constexpr float kLargest = std::numeric_limits<float>::max();
  return clamp((floor(coordinate / kSide) + 0.5F) * kSide, -kLargest, kLargest);
}

/// Calls `take` once with the points of each cube. The points must be sorted by cube.
template <typename Take>
void forEachCube(std::span<const Point> points, const Take& take) {
  for (size_t first = 0, end = 0; first < points.size(); first = end) {
    while (end < points.size() && points[end].at == points[first].at) ++end;
    take(points.subspan(first, end - first));
  }
}

void writeGeometry(const Block& block, size_t stride, Drift& drift, uint8_t* out) {
  constexpr int32_t kRange = BucketWriter::kOffsetRange;
  // The store has already clamped the values and counted the clamps, so these counts are discarded.
  Clamps none;
  for (size_t i = 0; i < block.count; i += 4) {
    Lanes<3> errors;
    const auto offset = [&](size_t axis) {
      const Float4 coordinate = block.position[axis].load(i);
      const Float4 t = (coordinate - cubeCentre(coordinate)) * (2 / BucketWriter::kCubeSide);
      const Int4 steps = roundToInt(clamp(t, -1.0F, 1.0F) * static_cast<float>(kRange));
      errors[axis] = (toFloat(steps) / static_cast<float>(kRange) - t) * (BucketWriter::kCubeSide / 2);
      return steps + kRange;
    };
    const auto scale = [&](size_t axis) { return toHalf(exp(block.log_scale[axis].load(i))); };
    const auto [x, y, z, w] = block.rotation.load(i);
    const Int4 scale_yz = scale(1) | scale(2) << 16;
    const Int4 wx = toHalf(w) | toHalf(x) << 16;
    storeRows<Int4>(out + i * stride, stride, {offset(0) | offset(1) << 16, offset(2) | scale(0) << 16, scale_yz, wx});
    storeRows<Int4>(out + i * stride + 8, stride,
                    {scale_yz, wx, toHalf(y) | toHalf(z) << 16, packColor(block, i, none)});
    drift.add(errors, block, i);
  }
}

}  // namespace

size_t writeRows(const Block& block, Clamps& clamps, uint8_t* out) {
  constexpr size_t kShOffset = 44;
  const size_t stride = kShOffset + shValues(block.sh_degree) * sizeof(float);
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    const auto [sx, sy, sz] = block.log_scale.load(i);
    const auto [qx, qy, qz, qw] = block.rotation.load(i);
    storeRows<Float4>(out + i * stride, stride, {x, y, z, exp(sx)});
    storeRows<Float4>(out + i * stride + 16, stride, {exp(sy), exp(sz), qw, qx});
    storeRows<Float4>(out + i * stride + 28, stride, {qx, qy, qz, fromBits(packColor(block, i, clamps))});
  }
  for (size_t i = 0; i < block.count; ++i) reorderSh<4>(block.shRow(i), block.sh_degree, out + i * stride + kShOffset);
  return block.count * stride;
}

Status BucketWriter::open(const SplatStore& store, int level) {
  store_ = &store;
  level_ = level;
  Buffer<Point> points;
  SPLATPACK_TRY(store.listPoints(points));
  for (Point& point : points.span()) {
    const Float4 centre = cubeCentre({point.at[0], point.at[1], point.at[2], 0});
    point.at = {centre.lane<0>(), centre.lane<1>(), centre.lane<2>()};
  }
  std::sort(points.data(), points.data() + points.size(), [](const Point& a, const Point& b) {
    for (size_t axis = 0; axis < 3; ++axis) {
      if (a.at[axis] != b.at[axis]) return a.at[axis] < b.at[axis];
    }
    return a.id < b.id;
  });

  full_buckets_ = partial_buckets_ = 0;
  forEachCube(points.span(), [&](std::span<const Point> cube) {
    full_buckets_ += cube.size() / kBucketSplats;
    partial_buckets_ += cube.size() % kBucketSplats != 0;
  });
  SPLATPACK_TRY(order_.allocate(points.size()));
  SPLATPACK_TRY(tables_.allocate(uint64_t{partial_buckets_} * 4 + uint64_t{full_buckets_ + partial_buckets_} * 12));

  // Full buckets come before partial ones, in both the centres and the records. So each of those has two cursors.
  uint8_t* length = tables_.data();
  uint8_t* centres[] = {length + partial_buckets_ * 4, length + partial_buckets_ * 4 + full_buckets_ * sizeof(Centre)};
  uint32_t* ids[] = {order_.data(), order_.data() + full_buckets_ * kBucketSplats};
  forEachCube(points.span(), [&](std::span<const Point> cube) {
    for (size_t first = 0; first < cube.size(); first += kBucketSplats) {
      const auto bucket = cube.subspan(first, std::min(kBucketSplats, cube.size() - first));
      const bool is_partial = bucket.size() < kBucketSplats;
      if (is_partial) splatpack::store(std::exchange(length, length + 4), static_cast<uint32_t>(bucket.size()));
      splatpack::store(centres[is_partial], bucket[0].at);
      centres[is_partial] += sizeof(Centre);
      for (const Point& point : bucket) *ids[is_partial]++ = point.id;
    }
  });
  return {};
}

size_t BucketWriter::write(size_t first, size_t count, Drift& drift, uint8_t* out) const {
  constexpr size_t kShOffset = 24;
  const int degree = store_->shDegree();
  const size_t stride = kShOffset + shValues(degree) * (level_ == 1 ? 2 : 1);
  const std::span<const uint32_t> ids = order_.span().subspan(first, count);
  store_->readBlocks(ids,
                     [&](const Block& block, size_t at) { writeGeometry(block, stride, drift, out + at * stride); });

  for (size_t i = 0; i < count; ++i) {
    const uint8_t* halves = store_->shRow(ids[i]);
    uint8_t* sh = out + i * stride + kShOffset;
    if (level_ == 1) {
      reorderSh<2>(halves, degree, sh);
      continue;
    }
    uint8_t codes[shValues(2)];
    for (size_t k = 0; k < shValues(degree); k += 4) {
      storeBytes(codes + k, toCode(fromHalf(loadShorts(halves + 2 * k)) / shRange() * 0.5F + 0.5F, 8));
    }
    reorderSh<1>(codes, degree, sh);
  }
  return count * stride;
}

}  // namespace splatpack::ksplat
