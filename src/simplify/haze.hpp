#pragma once

#include <memory>
#include <string>
#include <vector>

#include "raster/rasteriser.hpp"
#include "simplify/common.hpp"

namespace splatpack::simplifier {

/// Finds haze round an object: large, faint splats that reach out from it into the air, and show as streaks on a plain
/// background. Their centres are often in the object, so distances between centres do not find them.
///
/// It draws the object from the survey's viewpoints. A splat is haze if much of what shows of it is on pixels that stay
/// mostly transparent. A place has none, and nor has a scene that is translucent as a whole, such as smoke.
class HazeFinder {
 public:
  /// `splats` are read with these axes, and must outlive it. A higher `strength` finds more.
  Status begin(const SplatTable& splats, const std::string& axes, float strength);
  size_t viewCount() const { return views_.size(); }
  Status measure(size_t view);
  /// After each view has been measured: the splats that are haze, in rising order.
  std::vector<uint32_t> finish() const;

 private:
  /// Sums of a splat's blending weights, over all pixels and over the mostly transparent ones.
  struct Shown {
    float anywhere, in_air;
  };

  const SplatTable* splats_ = nullptr;
  float strength_ = 1;
  float radius_ = 0;
  std::vector<View> views_;
  /// A sky would make every pixel opaque, so only the object is drawn.
  Buffer<uint8_t> is_drawn_;
  Buffer<Shown> shown_;
  Rasteriser rasteriser_;
  std::unique_ptr<Tile> tile_ = std::make_unique<Tile>();
  Tape tape_;
};

}  // namespace splatpack::simplifier
