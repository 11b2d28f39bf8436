#pragma once

#include <span>
#include <vector>

#include "raster/table.hpp"
#include "splat/axes.hpp"
#include "splat/block.hpp"
#include "splatpack/steps.hpp"

namespace splatpack::survey {

/// What the survey reads of a splat.
struct Splat {
  std::array<float, 3> position{};
  /// Linear.
  std::array<float, 3> scale{};
  /// x, y, z, w, of any length.
  std::array<float, 4> rotation{0, 0, 0, 1};
  float opacity = 0;
  /// Red, green and blue, from 0 to 1.
  std::array<float, 3> color{};
  /// How many of the scene's splats it stands for.
  float weight = 1;

  static Splat of(const Block& block, size_t index);
  static Splat of(const raster::SplatTable& table, size_t index);

  /// Whether it is finite, and opaque enough to be drawn.
  bool isVisible() const;
  Point3 centre() const { return {position[0], position[1], position[2]}; }
  float brightness() const { return 0.3F * color[0] + 0.6F * color[1] + 0.1F * color[2]; }
  /// Least first.
  std::array<float, 3> sortedScale() const;
  /// The area that it would cover if it were opaque and stopped as much light, when it is seen face on.
  double coverage() const;
  /// The unit directions of its three scales, as rows.
  Matrix3 axes() const;
  /// The direction of its least scale.
  Point3 normal() const;
};

/// Two random samples of a scene's visible splats. A small scene is whole in both.
struct Sample {
  /// Every splat is as likely to be here as any other, so this shows where the detail is.
  std::vector<Splat> by_count;
  /// Larger splats are more likely to be here, so this shows where the surfaces are.
  std::vector<Splat> by_size;
};

/// Draws a `Sample` in one pass and in 40 MB, whatever the size of the scene. The same splats give the same sample.
class Sampler {
 public:
  void add(const Splat& splat);
  /// Each splat stands for `weight` of the scene's, if the caller has sampled it already.
  void add(const Block& block, float weight = 1);
  Sample finish() &&;

 private:
  /// Priority sampling (Duffield, Lund and Thorup, 2007): the splats with the highest importance over a random number.
  struct Reservoir {
    size_t capacity = 0;
    std::vector<Splat> splats{};
    std::vector<float> priorities{};
    float threshold = 0;

    void add(const Splat& splat, float priority);
    void shrink();
  };

  Reservoir by_count_{32'768};
  Reservoir by_size_{300'000};
  uint32_t seen_ = 0;
};

Sample sampleOf(const raster::SplatTable& table);

/// A number above 0 and under 1 that depends on nothing but its arguments.
double randomUnit(uint32_t seed, uint32_t index);

/// Up to `count` items, one from each equal part of the list.
template <typename T>
std::vector<T> randomPick(std::span<const T> items, size_t count) {
  if (items.size() <= count) return {items.begin(), items.end()};
  std::vector<T> picked;
  const double stride = static_cast<double>(items.size()) / static_cast<double>(count);
  for (uint32_t i = 0; i < count; ++i) picked.push_back(items[static_cast<size_t>((i + randomUnit(1, i)) * stride)]);
  return picked;
}

/// The value that this share of some values is under. It reorders them, and gives 0 if there are none.
double quantile(std::vector<double>& values, double share);

}  // namespace splatpack::survey
