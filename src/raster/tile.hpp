#pragma once

#include <array>
#include <span>

#include "core/buffer.hpp"
#include "raster/projection.hpp"

namespace splatpack::raster {

inline constexpr uint32_t kTileSide = 32;
/// A quad is 2 × 2 pixels, stored row by row in the lanes of a vector. A quad's index within its tile fits in a byte.
inline constexpr uint32_t kTileQuadsAcross = kTileSide / 2;
inline constexpr uint32_t kTileQuads = kTileQuadsAcross * kTileQuadsAcross;

/// A record of how one tile was blended, so that the blending can be run backwards for gradients.
struct Tape {
  /// One splat's contribution to one quad. The weight is its alpha, times the transmittance in front of it.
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
    /// The position of each pixel within the tile.
    Float4 x, y;
    /// The fraction of light that still passes, which is one minus alpha.
    Float4 transmittance;
    /// Premultiplied.
    Vector3 color;
  };

  /// Optional outputs, in addition to the pixels.
  struct ExtraOutputs {
    /// Records the blending. When the tape is full, the remaining splats are treated as hidden.
    Tape* tape = nullptr;
    /// The fraction of each splat that is visible in this tile is added here. It cannot be combined with a tape.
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
  /// One word for each row of quads, with a bit for each quad that is not yet opaque. Rows are read four at a time, so
  /// three zero words follow.
  std::array<int32_t, kTileQuadsAcross + 3> open_{};
  float left_ = 0;
  float top_ = 0;
};

}  // namespace splatpack::raster
