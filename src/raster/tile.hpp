#pragma once

#include <array>
#include <span>

#include "core/buffer.hpp"
#include "raster/projection.hpp"

namespace splatpack::raster {

inline constexpr uint32_t kTileSide = 32;
/// A quad is two pixels by two, row by row in the lanes of a vector. A byte names one within its tile.
inline constexpr uint32_t kTileQuadsAcross = kTileSide / 2;
inline constexpr uint32_t kTileQuads = kTileQuadsAcross * kTileQuadsAcross;

/// What the blending of one tile did, so that it can be run backwards.
struct Tape {
  /// One splat on one quad. Its weight is its alpha, times the light that reached it.
  struct Fragment {
    Float4 alpha, weight;
  };
  /// A splat, and where its fragments end.
  struct SplatRecord {
    uint32_t splat, end;
  };

  Status allocate();

  Buffer<Fragment> fragments;
  /// The quad of each fragment.
  Buffer<uint8_t> quads;
  Buffer<SplatRecord> records;
  size_t record_count = 0;
};

/// A square of the picture, into which splats are blended from front to back.
class Tile {
 public:
  struct Quad {
    /// Of each pixel, within the tile.
    Float4 x, y;
    /// What still gets through: one minus alpha.
    Float4 transmittance;
    /// Premultiplied.
    Vector3 color;
  };

  /// What a caller may want to learn beside the pixels.
  struct ExtraOutputs {
    /// Once it is full, the splats that are left count as hidden.
    Tape* tape = nullptr;
    /// For each splat, the share of it that shows in this tile is added here. It does not go with a tape.
    float* exposure = nullptr;
  };

  Tile();

  /// Replaces the pixels. `order` names footprints from front to back, and `left` and `top` place the tile.
  void draw(uint32_t left, uint32_t top, std::span<const Footprint> footprints, std::span<const uint32_t> order,
            float min_transmittance, ExtraOutputs outputs);

  const Quad& quad(size_t index) const { return quads_[index]; }
  float left() const { return left_; }
  float top() const { return top_; }

 private:
  bool findOpenQuads(float min_transmittance);
  size_t listQuads(const Footprint& splat, uint8_t* list) const;
  template <bool kRecords>
  void blend(const Footprint& splat, std::span<const uint8_t> list, Tape::Fragment* fragments);
  float transmittanceAtCentre(const Footprint& splat) const;
  float blendForExposure(const Footprint& splat);

  std::array<Quad, kTileQuads> quads_;
  /// For each row of quads, a bit for each that is not yet opaque. Rows are read four at a time, so zeros follow.
  std::array<int32_t, kTileQuadsAcross + 3> open_{};
  float left_ = 0;
  float top_ = 0;
};

}  // namespace splatpack::raster
