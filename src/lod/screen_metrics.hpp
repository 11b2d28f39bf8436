#pragma once

#include <array>
#include <cstdint>
#include <span>

// How much each leaf matters to the cameras. A rank is the logarithm of a length on screen.
namespace splatpack::lod {

inline constexpr int kRanksPerOctave = 16;
inline constexpr int kRankOfOnePixel = 4 * kRanksPerOctave;
inline constexpr int kRanks = 256;

/// A leaf round the camera has no finite size. It counts as this many focal lengths across.
inline constexpr float kLargestSize = 8;

using Float3 = std::array<float, 3>;

/// The rays of a picture, in a scene's own space. `u` and `v` run from -1 to 1 across it.
struct RayBundle {
  /// Rows that take a point to x, y and w, where `u = x / w` and `v = y / w`.
  std::array<std::array<float, 4>, 3> to_clip;
  /// Each is `[0] + u·[1] + v·[2]`. A direction is as long as one unit of depth.
  std::array<Float3, 3> origin;
  std::array<Float3, 3> direction;
  /// The depth at which rays begin.
  float near;
};

/// A camera, in a scene's own space. Lengths are in the camera's units unless they say otherwise.
struct Eye {
  /// The frustum's four sides and its far end. Each gives the distance of a point, positive inside.
  std::array<std::array<float, 4>, 5> planes;
  /// In the scene's units.
  Float3 position;
  /// What a unit along each of the scene's axes adds to distance: nothing, for an orthographic camera.
  Float3 axis_scale;
  /// The length of one of the scene's units.
  float scale;
  /// Nothing is taken to be nearer than this.
  float min_distance;
  /// The pixels that one unit covers at a distance of one.
  float focal;
  /// The pixels of its picture, and its width over its height.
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

  /// `bound` is the least corner, and then the greatest.
  void set(size_t lane, std::span<const float> bound);
};

struct LeafMetrics {
  /// Of the leaf's diagonal. Outside the frustum it falls with the angle, so there is no edge to flicker at.
  int16_t rank;
  /// The same, but it falls only a little: what is behind the camera is one quick turn from being a hole.
  uint8_t hole_rank;
  /// Whether its box reaches into a frustum.
  bool visible;
};

/// Writes four sights for each of `boxes`: the most that any of `eyes` sees.
void measure(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<LeafMetrics> metrics);

/// A leaf's error is the sum, over the pixels that it shows, of the gap between its splats. With n splats that is
/// `weight / √n`, where the weight is those pixels times the root of the area of its surfaces on screen.
///
/// Writes four weights for each of `boxes`, as if nothing hid them: the most that any of `eyes` gives.
void computeWeights(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<float> weights);

/// How many ranks smaller than a leaf the gaps between its splats are, if `count` of them cover a surface.
uint8_t densityRankOf(uint32_t count);

}  // namespace splatpack::lod
