#include "edit/batch.hpp"

#include "splat/layouts.hpp"
#include "splat/rows.hpp"
#include "splat/sanitize.hpp"

namespace splatpack {
namespace {

void fillSpareLanes(Block& block) {
  for (size_t splat = block.count; splat < roundUp<size_t>(block.count, 4); ++splat) {
    block.forEachColumn([=](Column& column) { column[splat] = 0; });
    block.rotation[3][splat] = block.opacity[splat] = 1;
  }
}

void measureRounding(const EditBlock& block, Drift& drift) {
  for (size_t i = 0; i < block.count; i += 4) {
    Lanes<3> errors;
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto error = [&](size_t splat) {
        return splat < block.count ? static_cast<float>(block.exact_position[axis][splat] - block.position[axis][splat])
                                   : 0;
      };
      errors[axis] = {error(i), error(i + 1), error(i + 2), error(i + 3)};
    }
    const Int4 is_finite = abs(errors[0] + errors[1] + errors[2]) < kInfinity;
    drift.add(errors, block.logSize(i), block.isVisible(i) & is_finite);
  }
}

}  // namespace

Status Batch::open(int sh_degree, size_t extra_count) {
  sh_degree_ = sh_degree;
  for (EditBlock& block : blocks_) {
    block.extra_count = extra_count;
    SPLATPACK_TRY(block.setShDegree(sh_degree));
    SPLATPACK_TRY(block.extra.allocate(kBlockSplats * extra_count));
  }
  return {};
}

size_t Batch::count() const {
  size_t total = 0;
  for (size_t i = 0; i < block_count_; ++i) total += blocks_[i].count;
  return total;
}

EditBlock& Batch::addBlock(int sh_degree) {
  EditBlock& block = blocks_[block_count_++];
  block.sh_degree = sh_degree;
  block.is_sanitized = true;
  block.has_exact_position = block.has_double_positions = block.has_scale = false;
  std::ranges::fill(block.extra.span(), 0.0);
  return block;
}

void Batch::unpack(MutableBytes packed, int sh_degree) {
  clear();
  for (size_t at = 0; at < packed.size();) {
    EditBlock& block = addBlock(sh_degree);
    at += unpackBlock(&packed[at], block);
    block.padSh(sh_degree_);
  }
}

void Batch::takePlanes(PlaneWindow& planes, size_t count, int sh_degree, int kept_degree) {
  clear();
  for (size_t first = 0; first < count; first += kBlockSplats) {
    const PlanePointers from = planes.at(first);
    EditBlock& block = addBlock(sh_degree);
    block.count = std::min(kBlockSplats, count - first);
    // A NaN makes a splat invalid even in a degree that is dropped.
    block.sh_rows = from[kShPlane];
    block.sh_stride = planes.stride(kShPlane);
    measureSh(block);
    block.sh_degree = kept_degree;
    decodeFloats(from, sh_degree, block);
    block.padSh(sh_degree_);
    for (size_t i = 0; i < block.count; i += 4) block.scale.store(i, loadTriples(from[kScalesPlane] + 12 * i));
    block.has_scale = true;
    block.is_sanitized = false;
  }
}

void Batch::givePlanes(PlaneWindow& planes) {
  size_t first = 0;
  for (const EditBlock& block : blocks()) {
    const PlanePointers to = planes.at(first);
    encodeFloats(block, to);
    for (size_t i = 0; block.has_scale && i < block.count; i += 4) {
      storeTriples(to[kScalesPlane] + 12 * i, block.scale.load(i));
    }
    first += block.count;
  }
}

void Batch::finish(Drift& rounding) {
  for (EditBlock& block : blocks()) {
    fillSpareLanes(block);
    if (block.has_exact_position) measureRounding(block, rounding);
  }
}

size_t Batch::sanitize() {
  size_t invalid = 0;
  HiddenSplats hidden;
  for (EditBlock& block : blocks()) invalid += block.is_sanitized ? 0 : splatpack::sanitize(block, hidden);
  return invalid;
}

void Batch::swapSplats(Batch& other) {
  for (size_t i = 0; i < blocks_.size(); ++i) std::swap(blocks_[i], other.blocks_[i]);
  std::swap(block_count_, other.block_count_);
}

float Batch::peakOpacity() const {
  Float4 peak = 0.0F;
  for (const EditBlock& block : std::span(blocks_).first(block_count_)) {
    for (size_t i = 0; i < block.count; i += 4)
      peak = max(peak, select(block.isVisible(i), block.opacity.load(i), 0.0F));
  }
  return maxLane(peak);
}

size_t Batch::limitOpacity(float limit) {
  size_t count = 0;
  for (EditBlock& block : blocks()) {
    for (size_t i = 0; i < block.count; i += 4) {
      const Float4 opacity = block.opacity.load(i);
      const Int4 is_over = block.isVisible(i) & (opacity > limit + kFaintestOpacity);
      count += std::popcount(laneBits(is_over));
      // A Gaussian of peak α that is cut off at 1 covers 1 + ln α times what one of peak 1 does.
      const Float4 growth = select(is_over, 0.5F * log((1.0F + log(opacity)) / (1.0F + log(Float4(limit)))), 0.0F);
      for (Column& column : block.log_scale) column.store(i, column.load(i) + growth);
      block.opacity.store(i, min(opacity, limit));
    }
  }
  return count;
}

}  // namespace splatpack
