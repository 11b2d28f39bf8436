#pragma once

#include <memory>

#include "raster/rasteriser.hpp"

/// Rate control chooses each stored value by `error + price · bits`. The error is a squared difference of colours from
/// 0 to 1, averaged over the three channels and summed over pixels. The price is the error that one bit is worth.
namespace splatpack::rate {
using namespace raster;

/// How much error a small change to one splat causes, for each squared unit of that change. Lengths are measured in the
/// splat's largest scale. `Value` is a float, or a `Float4` for a group of splats.
template <typename Value>
struct SensitivityOf {
  /// A symmetric matrix in the scene's axes: xx, yy, zz, xy, yz and zx.
  std::array<Value, 6> position;
  /// For a rotation in radians about each of the splat's own axes.
  std::array<Value, 3> rotation;
  /// For the square of each scale. Unlike the logarithm, this shows that a thin splat can be made any thinner for free.
  std::array<Value, 3> variance;
  /// For one channel.
  Value color;
  /// For the opacity as a share of itself. So it is also the error of removing the splat.
  Value removal;
  /// The sum of the unit directions along which the splat is seen, each weighted by its part of `color`.
  std::array<Value, 3> direction;
};

using Sensitivity = SensitivityOf<float>;

/// Splats, and a sensitivity for each.
struct WeighedSplats {
  SplatTable splats;
  Buffer<Sensitivity> sensitivities;

  Status copyFrom(const WeighedSplats& other, std::span<const uint32_t> ids);
};

/// Adds `weight` times each of `from` to the same one of `to`.
void addSensitivities(std::span<const Sensitivity> from, float weight, std::span<Sensitivity> to);

double totalRemoval(std::span<const Sensitivity> sensitivities);

/// Adds the sensitivity that each splat would have if it were seen evenly from all round, with an error of
/// `removal · opacity²` for removing it. That bounds how far the values of a hidden splat can be rounded.
void addUniformSensitivity(float removal, WeighedSplats& weighed);

/// Sums the sensitivities of splats over views, by running the rasteriser backwards.
class SensitivityMeter {
 public:
  /// The splats must outlive the meter.
  Status begin(const SplatTable& splats);
  Status measure(const View& view);

  /// Writes the sums for each splat, times `weight`.
  void finish(float weight, std::span<Sensitivity> out) const;
  /// How many pixels the splats have covered, in all views.
  double coveredPixels() const { return covered_pixels_; }

 private:
  /// The premultiplied RGBA of the splats that the tape has been rewound past.
  struct Behind {
    Vector3 color;
    Float4 alpha;
  };
  struct Pixels {
    Tile tile;
    std::array<Behind, kTileQuads> behind;
  };

  void rewindTape();
  void addGroup(size_t index, const View& view);

  const SplatTable* splats_ = nullptr;
  Rasteriser rasteriser_;
  Tape tape_;
  std::unique_ptr<Pixels> pixels_ = std::make_unique<Pixels>();
  /// For each splat in the current view, the four members of a `Moments` of sensitivity.cpp.
  Buffer<Float4> moments_;
  Buffer<SensitivityOf<Float4>> sums_;
  double covered_pixels_ = 0;
};

}  // namespace splatpack::rate
