#include "splat/sink.hpp"

#include <algorithm>

namespace splatpack {

[[gnu::cold]] Status SplatSink::open(Layout layout, int sh_degree, const Vec3& origin, ShPlanes sh_planes) {
  const int highest = layout == Layout::kFloats ? kMaxShDegree : kMaxPackedShDegree;
  if (sh_degree < 0 || sh_degree > highest) {
    return Problem{code::kUnsupportedFeature, "",
                   text({"SH degree ", sh_degree, " is above the highest, ", highest, "."})};
  }
  layout_ = layout;
  sh_planes_ = sh_planes;
  origin_ = origin;
  SPLATPACK_TRY(block_.setShDegree(sh_degree));
  return window_.allocate(layout, sh_degree, sh_planes);
}

[[gnu::cold]] Status SplatSink::setTransform(const Similarity& transform) {
  if (block_.sh_degree > kMaxRotatedShDegree) {
    return Problem{code::kUnsupportedFeature, "",
                   text({"SH above degree ", kMaxRotatedShDegree, " cannot be turned. Lower it with maxShDegree."})};
  }
  transform_ = transform;
  return {};
}

void SplatSink::commit() {
  HiddenSplats hidden;
  const size_t invalid = sanitize(block_, hidden);
  if (transform_) transform_->apply(block_);
  growBounds(block_, invalid > 0 ? &hidden : nullptr, bounds_);
  encodeBlock(layout_, block_, origin_, window_.at(waiting_), sh_planes_);
  invalid_count_ += invalid;
  waiting_ += block_.count;
}

void readPlanes(PlaneWindow& window, Layout layout, int sh_degree, const Vec3& origin, size_t count, SplatSink& sink) {
  for (size_t first = 0; first < count; first += kBlockSplats) {
    sink.block().count = std::min(kBlockSplats, count - first);
    decodeBlock(layout, sh_degree, window.at(first), origin, sink.block());
    sink.commit();
  }
}

}  // namespace splatpack
