#pragma once

#include <array>
#include <cstdint>
#include <span>

// How much each leaf matters to the cameras. A rank is the logarithm of a length on screen.
namespace splatpack::lod {

inline constexpr int kRanksPerOctave = 16;
inline constexpr int kRankOfOnePixel = 4 * kRanksPerOctave;
inline constexpr int kRanks = 256;

/// A camera, in a scene's own space. Lengths are in the camera's units unless they say otherwise.
struct Eye {
  /// The frustum's four sides and its far end. Each gives the distance of a point, positive inside.
  std::array<std::array<float, 4>, 5> planes;
  /// In the scene's units.
  std::array<float, 3> position;
  /// What a unit along each of the scene's axes adds to distance: nothing, for an orthographic camera.
  std::array<float, 3> stretch;
  /// The length of one of the scene's units.
  float scale;
  /// Nothing is taken to be nearer than this.
  float least_distance;
  /// The pixels that one unit covers at a distance of one.
  float focal;
};

/// The boxes of four leaves, one in each lane.
struct Boxes {
  std::array<std::array<float, 4>, 3> centre;
  std::array<std::array<float, 4>, 3> half;
  std::array<float, 4> diagonal;
};

struct Sight {
  /// Of the leaf's diagonal. Outside the frustum it falls with the angle, so there is no edge to flicker at.
  int16_t rank;
  /// The same, but it falls only a little: what is behind the camera is one quick turn from being a hole.
  uint8_t presence;
  /// Whether its box reaches into a frustum.
  bool visible;
};

/// Writes four sights for each of `boxes`: the most that any of `eyes` sees.
void measure(std::span<const Boxes> boxes, std::span<const Eye> eyes, std::span<Sight> sights);

/// How many ranks smaller than a leaf the gaps between its splats are, if `count` of them cover a surface.
uint8_t finenessOf(uint32_t count);

}  // namespace splatpack::lod
