#pragma once

#include "core/result.hpp"

namespace splatpack::webp {

/// Bounds what one image may hold in tile maps and prefix codes: the format lets a few bytes ask for 200 MiB of them.
/// With the history of pixels, the heap then stays under 32 MiB.
class TableBudget {
 public:
  Status spend(size_t bytes) {
    if (bytes > left_) {
      return Problem{code::kLimitExceeded, "", "The WebP image needs more than 16 MiB for its tiles and prefix codes."};
    }
    left_ -= bytes;
    return {};
  }

 private:
  size_t left_ = 16 << 20;
};

}  // namespace splatpack::webp
