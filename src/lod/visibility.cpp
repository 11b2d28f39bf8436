#include "lod/visibility.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/simd_math.hpp"

namespace splatpack::lod {
namespace {

/// The number of rays across a picture, and the number along a side of each face of the cube around a camera.
constexpr int kViewRays = 1536;
constexpr int kFaceSide = 16;
/// The total weight of the rays in all directions, relative to that of the picture's rays.
constexpr float kAroundShare = 0.3F;
/// An occluded leaf keeps a fraction of its unoccluded weight, since the grids may be wrong and a small camera move may
/// reveal it. Grids of more splats are more exact, so the fraction is the first constant divided by the square root of
/// a grid's mean splat count, up to the second.
constexpr float kHiddenShareOfOneSplat = 0.11F;
constexpr float kMaxHiddenShare = 0.015F;
/// A ray ends when its transmittance falls to this value.
constexpr float kMinTransmittance = 0.02F;
/// Cells that are within this many cell sizes of the camera absorb less light.
constexpr float kTrustedCells = 2;
/// A leaf that is fewer than this many rays across keeps its unoccluded weight.
constexpr float kMinRaysAcross = 1.5F;
/// Rays are cast again when the camera rotates by this many radians, or moves by this fraction of the depth of what it
/// sees.
constexpr float kTolerance = 0.04F;

Float4 load(const Float3& point) { return {point[0], point[1], point[2], 0}; }
Float4 at(const std::array<Float3, 3>& field, float u, float v) {
  return load(field[0]) + load(field[1]) * u + load(field[2]) * v;
}
float sum(Float4 a) { return a.lane<0>() + a.lane<1>() + a.lane<2>(); }
float length(Float4 a) { return std::sqrt(sum(a * a)); }
Float4 halfOf(const Grid& grid) { return {grid.halfSide(0), grid.halfSide(1), grid.halfSide(2), 0}; }

/// Returns the rays of one face of the cube around a camera. The cube follows the scene's axes, so rotating the camera
/// does not move them.
RayBundle faceOf(const Eye& eye, size_t face) {
  RayBundle bundle{};
  bundle.origin[0] = eye.position;
  for (size_t k = 0; k < 3; ++k) {
    const size_t axis = (face + k) % 3;
    const float sign = face < 3 ? 1 : -1;
    bundle.direction[k][axis] = sign / eye.scale;
    auto& row = bundle.to_clip[(k + 2) % 3];
    row[axis] = sign;
    row[3] = -sign * eye.position[axis];
  }
  return bundle;
}

/// Returns the range of a bundle's columns or rows whose rays may hit a box: the first, and one past the last.
std::array<int, 2> raysAt(const RayBundle& bundle, size_t side, int rays, Float4 centre, Float4 half) {
  const auto range = [&](const std::array<float, 4>& row) {
    const Float4 normal = Float4::load(row.data());
    const float middle = sum(normal * centre) + row[3];
    const float radius = sum(abs(normal) * half);
    return std::array{middle - radius, middle + radius};
  };
  const auto [near, far] = range(bundle.to_clip[2]);
  if (!(far > 0)) return {0, 0};
  const auto [low, high] = range(bundle.to_clip[side]);
  const float nearest = std::max(near, far * 1e-6F);
  const Float4 ends(low / (low > 0 ? far : nearest), high / (high < 0 ? far : nearest), 0, 0);
  const Int4 indices = roundToInt((clamp(ends, -1.0F, 1.0F) + 1.0F) * (0.5F * static_cast<float>(rays)));
  return {indices.lane<0>(), indices.lane<1>()};
}

struct Passage {
  float depth;
  float alpha;
};

/// Follows a ray through a grid, between two depths. `origin` is relative to the grid's corner, and both are in cells.
Passage march(const Grid& grid, Float4 origin, Float4 direction, float near, float far) {
  const Int4 size(grid.size[0], grid.size[1], grid.size[2], 0);
  const Int4 is_axis(-1, -1, -1, 0);
  const Float4 inverse = 1.0F / select(abs(direction) > 1e-20F, direction, Float4(1e-20F));
  const Float4 low = -origin * inverse;
  const Float4 high = (toFloat(size) - origin) * inverse;
  const float enter = maxLane(select(is_axis, min(low, high), Float4(near)));
  const float leave = minLane(select(is_axis, max(low, high), Float4(far)));
  if (!(enter < leave)) return {};

  const float speed = length(direction);
  const int steps = 1 + static_cast<int>(std::min(128.0F, (leave - enter) * speed));
  const float stride = (leave - enter) / static_cast<float>(steps);
  const Int4 pitch(1, grid.size[0], grid.size[0] * grid.size[1], 0);
  float transmittance = 1;
  float depths = 0;
  for (int step = 0; step < steps && transmittance > kMinTransmittance; ++step) {
    const float depth = enter + (static_cast<float>(step) + 0.5F) * stride;
    const Int4 cell = roundToInt(clamp(origin + direction * depth - 0.5F, 0.0F, toFloat(size - 1))) * pitch;
    const uint8_t code = grid.cells[cell.lane<0>() + cell.lane<1>() + cell.lane<2>()];
    if (code == 0) continue;
    // A surface may lie anywhere in its cell. Cells next to the camera could wrongly hide a lot, so they count for
    // less.
    const float trust = std::min(1.0F, std::abs(depth) * speed / kTrustedCells);
    const float optical = static_cast<float>(code) / Grid::kUnitDepth * stride * speed * trust * trust;
    // The divisor approximates exp(optical).
    const float passed = transmittance / (1 + optical + optical * optical / 2);
    depths += (transmittance - passed) * depth;
    transmittance = passed;
  }
  return transmittance < 1 ? Passage{depths / (1 - transmittance), 1 - transmittance} : Passage{};
}

}  // namespace

void Visibility::Ray::add(const Hit& hit) {
  size_t place = std::min<size_t>(count, hits.size() - 1);
  if (place < count && hit.depth >= hits[place].depth) return;
  count = place + 1;
  for (; place > 0 && hits[place - 1].depth > hit.depth; --place) hits[place] = hits[place - 1];
  hits[place] = hit;
  float transmittance = 1;
  for (size_t i = 0; i < count && transmittance > kMinTransmittance; ++i) {
    transmittance *= 1 - hits[i].alpha;
    if (transmittance <= kMinTransmittance) end = hits[i].depth;
  }
}

Status Visibility::allocate(uint32_t leaves) {
  SPLATPACK_TRY(seen_.allocate(leaves));
  return order_.allocate(leaves);
}

bool Visibility::isCurrent(const Occupancy& occupancy, std::span<const Eye> eyes) const {
  // If the rays hit nothing, there is no depth to compare a move with, so they are cast again.
  if (revision_ != occupancy.revision() || eyes.size() != eyes_.size() || !(stopped_ > 0)) return false;
  for (size_t i = 0; i < eyes.size(); ++i) {
    const Eye& now = eyes[i];
    const Eye& then = eyes_[i];
    float change = std::abs(now.focal / then.focal - 1) + std::abs(now.pixels / then.pixels - 1);
    for (size_t k = 0; k < 3; ++k) {
      const float rotation = length(load(now.bundle.direction[k]) - load(then.bundle.direction[k]));
      const float move = length(load(now.bundle.origin[k]) - load(then.bundle.origin[k]));
      change = std::max(change, (rotation + move * nearness_ / stopped_) * now.scale);
    }
    if (!(change < kTolerance)) return false;
  }
  return true;
}

/// `spacing` is the number of pixels from one ray to the next.
void Visibility::listGrids(std::span<const Grid> grids, const Eye& eye, float spacing) {
  order_count_ = 0;
  for (size_t i = 0; i < grids.size(); ++i) {
    const Float4 half = halfOf(grids[i]);
    const Float4 gap = max(abs(load(grids[i].corner) + half - load(eye.position)) - half, 0.0F);
    const float distance = std::max(length(gap * load(eye.axis_scale)), eye.min_distance);
    if (grids[i].surface_side * eye.scale * eye.focal < kMinRaysAcross * spacing * distance) continue;
    order_[order_count_++] = uint64_t{std::bit_cast<uint32_t>(length(gap))} << 32 | i;
    std::push_heap(order_.data(), order_.data() + order_count_);
    seen_[i] = std::max(seen_[i], 0.0F);
  }
  // A heap sort is a fraction of the code of std::sort.
  std::sort_heap(order_.data(), order_.data() + order_count_);
}

/// Casts a bundle with `size` columns and rows, which represents `pixels` pixels, and adds what it sees to `seen_`.
void Visibility::cast(std::span<const Grid> grids, const Eye& eye, const RayBundle& bundle, std::array<int, 2> size,
                      float pixels) {
  const auto rays = rays_.span().first(static_cast<size_t>(size[0]) * size[1]);
  for (Ray& ray : rays) {
    ray.count = 0;
    ray.end = kInfinity;
  }
  const auto coordinate = [&](size_t side, int ray) {
    return static_cast<float>(2 * ray + 1) / static_cast<float>(size[side]) - 1;
  };
  for (const uint64_t entry : order_.span().first(order_count_)) {
    const auto index = static_cast<uint32_t>(entry);
    const Grid& grid = grids[index];
    const Float4 corner = load(grid.corner);
    const Float4 half = halfOf(grid);
    const auto [left, right] = raysAt(bundle, 0, size[0], corner + half, half);
    if (left >= right) continue;
    const auto [bottom, top] = raysAt(bundle, 1, size[1], corner + half, half);
    const float per_unit = 1 / grid.cell_size;
    for (int row = bottom; row < top; ++row) {
      for (int column = left; column < right; ++column) {
        Ray& ray = rays[row * size[0] + column];
        const float u = coordinate(0, column);
        const float v = coordinate(1, row);
        const Float4 origin = (at(bundle.origin, u, v) - corner) * per_unit;
        const auto [depth, alpha] = march(grid, origin, at(bundle.direction, u, v) * per_unit, bundle.near, ray.end);
        if (alpha > kMinTransmittance) ray.add({index, depth, alpha});
      }
    }
  }

  const float ray_pixels = pixels / static_cast<float>(rays.size());
  for (const Ray& ray : rays) {
    float transmittance = 1;
    for (const Hit& hit : std::span(ray.hits).first(ray.count)) {
      const float stopped = transmittance * hit.alpha * ray_pixels;
      const float distance = eye.hasPerspective() ? hit.depth : eye.min_distance;
      const float across = std::min(kLargestSize / 2, grids[hit.grid].surface_side * eye.scale / distance) * eye.focal;
      seen_[hit.grid] += stopped * across;
      stopped_ += stopped;
      nearness_ += stopped / distance;
      transmittance *= 1 - hit.alpha;
    }
  }
}

void Visibility::trace(std::span<const Grid> grids, std::span<const Eye> eyes) {
  std::ranges::fill(seen_.span().first(grids.size()), -1.0F);
  stopped_ = nearness_ = 0;
  for (const Eye& eye : eyes) {
    const Float4 columns = clamp(sqrt(Float4(kViewRays * eye.aspect)), 4.0F, kViewRays / 4.0F);
    const int across = roundToInt(columns).lane<0>();
    const float pixels = eye.pixels / static_cast<float>(eyes.size());
    listGrids(grids, eye, std::sqrt(eye.pixels / kViewRays));
    cast(grids, eye, eye.bundle, {across, kViewRays / across}, pixels);
    for (size_t face = 0; face < 6 && eye.hasPerspective(); ++face) {
      cast(grids, eye, faceOf(eye, face), {kFaceSide, kFaceSide}, pixels * kAroundShare / 6);
    }
  }
}

void Visibility::correct(const Occupancy& occupancy, std::span<const Eye> eyes, std::span<float> weights) {
  const auto grids = occupancy.grids();
  if (grids.empty() || (rays_.size() == 0 && !rays_.allocate(kViewRays))) return;
  if (!isCurrent(occupancy, eyes)) {
    trace(grids, eyes);
    eyes_.assign(eyes.begin(), eyes.end());
    revision_ = occupancy.revision();
  }
  float splats = 0;
  for (const Grid& grid : grids) splats += static_cast<float>(grid.splats);
  const float hidden_share =
      std::min(kMaxHiddenShare, kHiddenShareOfOneSplat * std::sqrt(static_cast<float>(grids.size()) / splats));
  for (size_t i = 0; i < grids.size(); ++i) {
    float& weight = weights[grids[i].leaf];
    if (seen_[i] >= 0) weight = seen_[i] + hidden_share * weight;
  }
}

}  // namespace splatpack::lod
