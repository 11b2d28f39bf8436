#pragma once

#include <array>
#include <cstdint>
#include <span>

// Measures how much each leaf matters to the cameras. A "rank" is the logarithm of a length on screen.
namespace splatpack::lod {

inline constexpr int kRanksPerOctave = 16;
inline constexpr int kRankOfOnePixel = 4 * kRanksPerOctave;
inline constexpr int kRanks = 256;

/// A leaf that surrounds the camera has no finite size on screen, so sizes are clamped to this many focal lengths.
inline constexpr float kLargestSize = 8;

using Float3 = std::array<float, 3>;

/// The rays of a picture, in a scene's own space. `u` and `v` run from -1 to 1 across it.
struct RayBundle {
  /// Rows that take a point to x, y and w, where `u = x / w` and `v = y / w`.
  std::array<std::array<float, 4>, 3> to_clip;
  /// A ray's origin and direction are each `[0] + u·[1] + v·[2]`. A direction is scaled to advance by one unit of
  /// depth.
  std::array<Float3, 3> origin;
  std::array<Float3, 3> direction;
  /// The depth at which rays begin.
  float near;
};

/// A camera, in a scene's own space. Lengths are in the camera's units unless they say otherwise.
struct Eye {
  /// The frustum's four sides and its far end. Each gives the distance of a point, positive inside.
  std::array<std::array<float, 4>, 5> planes;
  /// The camera's position, in the scene's units.
  Float3 position;
  /// The distance that one unit along each of the scene's axes adds. It is zero for an orthographic camera.
  Float3 axis_scale;
  /// The length of one of the scene's units.
  float scale;
  /// Distances are clamped to at least this value.
  float min_distance;
  /// The focal length: how many pixels one unit covers at a distance of one.
  float focal;
  /// The number of pixels in the picture, and its width divided by its height.
  float pixels;
  float aspect;
  RayBundle bundle;

  bool hasPerspective() const { return axis_scale[0] > 0; }
};

/// The boxes of four leaves, one in each lane.
struct Boxes {
  std::array<std::array<float, 4>, 3> centre;
  std::array<std::array<float, 4>, 3> half;
  std::array<float, 4> diagonal;

  /// `bound` holds the minimum corner, and then the maximum corner.
  void set(size_t lane, std::span<const float> bound);
};

struct LeafMetrics {
  /// The rank of the leaf's diagonal. Outside the frustum it falls smoothly with the angle, so that levels do not
  /// flicker at the frustum's edge.
  int16_t rank;
  /// The rank that is used while the leaf shows nothing. It falls only a little outside the frustum, because one quick
  /// rotation of the camera would reveal the hole.
  uint8_t hole_rank;
  /// Whether its box reaches into a frustum.
  bool visible;
};

/// Writes the metrics of four leaves for each of `boxes`. Each value is the maximum over `eyes`.
void measure(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<LeafMetrics> metrics);

/// Computes four weights for each of `boxes`, ignoring occlusion. Each is the maximum over `eyes`.
///
/// A leaf's error is the gap between its splats, summed over the pixels that it covers. With n splats that is `weight /
/// √n`. The weight is the number of those pixels, times the square root of the area of the leaf's surfaces on screen.
void computeWeights(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<float> weights);

/// Returns by how many ranks the gaps between a leaf's splats are smaller than the leaf, if `count` splats cover a
/// surface.
uint8_t densityRankOf(uint32_t count);

}  // namespace splatpack::lod
