#include "collision/walker.hpp"

#include "collision/rays.hpp"

namespace splatpack::collision {
namespace {

constexpr int kMaxPushes = 4;
/// A move that needs more steps than this is cut short.
constexpr int kMaxSteps = 4096;
/// A step is accepted only if it covers this fraction of the requested distance. This prevents jitter in corners.
constexpr double kMinProgress = 0.02;
/// The cosines and sines of the detours to try when the way ahead is blocked: 20°, 40°, 60° and 75° to each side.
constexpr std::array<std::array<double, 2>, 4> kDetourAngles{
    {{0.940, 0.342}, {0.766, 0.643}, {0.5, 0.866}, {0.259, 0.966}}};

}  // namespace

Capsule Walker::bodyAt(const Vector& feet) const {
  return {feet + kUp * (stepHeight() + radius()), feet + kUp * (eye_height_ - radius() / 2), radius()};
}

std::optional<Vector> Walker::groundAt(const Vector& feet) const {
  const auto ground = findGround(octree_, feet + kUp * stepHeight(), radius(), 2 * stepHeight());
  // Uneven ground is refused. Otherwise the rounded edge of a sofa or a bed could be climbed like stairs.
  if (!ground || ground->unevenness > std::max(stepHeight() / 3, 1.5 * octree_.voxelSize())) return {};
  return Vector{feet.x, ground->height, feet.z};
}

std::optional<Vector> Walker::stand(const Vector& feet) const {
  const auto ground = groundAt(feet);
  if (!ground || overlaps(octree_, bodyAt(*ground))) return {};
  return ground;
}

bool Walker::isCramped(const Vector& feet) const {
  return overlaps(octree_, {feet + kUp * (0.6 * eye_height_), feet + kUp * (0.85 * eye_height_), 2.2 * radius()});
}

/// As `stand`, but a body that touches walls is first pushed sideways out of them.
std::optional<Vector> Walker::standBesideWalls(Vector feet) const {
  for (int i = 0; i <= kMaxPushes; ++i) {
    const auto ground = groundAt(feet);
    if (!ground) break;
    const auto gap = nearestGap(octree_, bodyAt(*ground));
    if (!gap) return ground;
    const double beside = length(level(*gap));
    if (beside == 0) break;
    const double needed = kClearance * std::sqrt(radius() * radius() - gap->y * gap->y);
    feet = feet + level(*gap) * (needed / beside - 1);
  }
  return {};
}

std::optional<Vector> Walker::takeStep(const Vector& feet, const Vector& step) const {
  if (const auto next = standBesideWalls(feet + step)) {
    const Vector moved = level(*next - feet);
    if (dot(moved, step) > kMinProgress * dot(step, step) && length(moved) < radius()) return next;
  }
  // Sliding fails at a ledge, which has no wall, and in the notches of a slanting wall. Try detours instead.
  const Vector across{-step.z, 0, step.x};
  for (const auto [cosine, sine] : kDetourAngles) {
    for (const double side : {sine, -sine})
      if (const auto next = stand(feet + (step * cosine + across * side) * cosine)) return next;
  }
  return {};
}

Vector Walker::walk(Vector feet, const Vector& offset) const {
  // With steps of half the radius, the body's axis never gets past a surface.
  const double steps = std::ceil(length(level(offset)) / (radius() / 2));
  for (int i = 0; i < steps && i < kMaxSteps; ++i) {
    const auto next = takeStep(feet, level(offset) * (1 / steps));
    if (!next) break;
    feet = *next;
  }
  return feet;
}

}  // namespace splatpack::collision
