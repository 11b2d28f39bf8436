#pragma once

#include <algorithm>
#include <optional>

#include "splat/planes.hpp"
#include "splat/sanitize.hpp"
#include "splat/similarity.hpp"

namespace splatpack {

/// What to do to the splats of one input, in this order.
struct Edits {
  /// Keeps splats whose centres lie in this box, its faces included.
  std::optional<Bounds> crop;
  /// Keeps splats that are valid and at least this opaque.
  std::optional<float> min_opacity;
  std::optional<Similarity> transform;
  /// The transform's own. Sizes are multiplied by it directly, since a trip through their logarithms would round them.
  float scale = 1;
};

/// Edits batches of float planes on their way from one window to another. Values that no edit touches keep their bits.
class Editor {
 public:
  /// `sh_degree` is the output's. SH of any other degree is cut, or padded with zeros.
  Status open(int sh_degree);
  Status startInput(int sh_degree, const Edits& edits);

  /// The same window as `output()` when there is nothing to leave out or to pad.
  PlaneWindow& input() { return selects_ ? input_ : output_; }
  PlaneWindow& output() { return output_; }
  int shDegree() const { return block_.sh_degree; }

  /// Takes the first `count` splats of `input()`, and says how many it left at the start of `output()`.
  size_t apply(size_t count);

  /// Hands the first `count` splats of `output()` to `take` as sanitized blocks. Returns how many had to be hidden.
  /// Lanes past a block's count hold a splat that every file type can store.
  template <typename Take>
  size_t readBlocks(size_t count, const Take& take) {
    size_t hidden = 0;
    for (size_t first = 0; first < count; first += kBlockSplats) {
      hidden += loadSanitized(first, std::min(kBlockSplats, count - first));
      take(std::as_const(block_));
    }
    return hidden;
  }

 private:
  size_t select(size_t count);
  void transform(const Similarity& similarity, size_t count);
  size_t loadSanitized(size_t first, size_t count);

  Edits edits_;
  bool selects_ = false;
  PlaneWindow input_;
  PlaneWindow output_;
  Block block_;
};

}  // namespace splatpack
