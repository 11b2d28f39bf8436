#include "splat/sink.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

#include "splat/packed_block.hpp"
#include "splat/tight_words.hpp"

namespace splatpack {
namespace {

size_t countCoarseInTight(const Block& block, const Vec3& origin) {
  size_t count = 0;
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [x, y, z] = block.position.load(i);
    const Float4 reach = max(abs(x - origin[0]), max(abs(y - origin[1]), abs(z - origin[2])));
    const Float4 log_half_step = toFloat(exponentOf(reach) + (1 - tight::kNarrowBits)) * std::numbers::ln2_v<float>;
    const Int4 is_clamped = exponentOf(reach) > tight::kMaxExponent - 1;
    count += std::popcount(laneBits(((log_half_step > block.logSize(i)) | is_clamped) & block.isVisible(i)));
  }
  return count;
}

}  // namespace

[[gnu::cold, clang::minsize]] Status SplatSink::open(Layout layout, int sh_degree, const Vec3& origin,
                                                     ShPlanes sh_planes) {
  const int highest = layout == Layout::kFloats ? kMaxShDegree : kMaxPackedShDegree;
  if (sh_degree < 0 || sh_degree > highest) {
    return Problem{code::kUnsupportedFeature, "",
                   text({"SH degree ", sh_degree, " is above the maximum, ", highest, "."})};
  }
  layout_ = layout;
  sh_planes_ = sh_planes;
  origin_ = origin;
  SPLATPACK_TRY(block_.setShDegree(sh_degree));
  return window_.allocate(layout, sh_degree, sh_planes);
}

[[gnu::cold, clang::minsize]] Status SplatSink::openForBlocks(int sh_degree) {
  if (Status status = block_.setShDegree(sh_degree); !status) return status;
  return blocks_.allocate(kWindowBlocks * packedBlockBytes(sh_degree));
}

[[gnu::cold, clang::minsize]] Status SplatSink::setTransform(const Similarity& transform) {
  if (block_.sh_degree > kMaxRotatedShDegree) {
    return Problem{code::kUnsupportedFeature, "",
                   text({"SH above degree ", kMaxRotatedShDegree, " cannot be rotated. Lower it with maxShDegree."})};
  }
  transform_ = transform;
  return {};
}

void SplatSink::commit() {
  HiddenSplats hidden;
  const size_t invalid = sanitize(block_, hidden);
  invalid_count_ += invalid;
  if (transform_) transform_->apply(block_);
  if (blocks_.size() > 0) {
    block_bytes_ += packBlock(block_, &blocks_[block_bytes_]);
    // A short block counts as a full one, so that a window never has more than `kWindowBlocks` blocks.
    waiting_ += kBlockSplats;
    return;
  }
  growBounds(block_, invalid > 0 ? &hidden : nullptr, bounds_);
  encodeBlock(layout_, block_, origin_, window_.at(waiting_), sh_planes_);
  if (layout_ == Layout::kTight) coarse_count_ += countCoarseInTight(block_, origin_);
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
