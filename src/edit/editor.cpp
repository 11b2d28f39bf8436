#include "edit/editor.hpp"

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

size_t furtherBytes(const EditBlock& block) { return block.count * block.further_count * sizeof(double); }

}  // namespace

Status Editor::open(int sh_degree, size_t further_count) {
  sh_degree_ = sh_degree;
  for (EditBlock& block : blocks_) {
    block.further_count = further_count;
    SPLATPACK_TRY(block.setShDegree(sh_degree));
    SPLATPACK_TRY(block.further.allocate(kBlockSplats * further_count));
  }
  return packed_.allocate(kWindowBlocks *
                          (packedBlockBytes(sh_degree) + kBlockSplats * further_count * sizeof(double)));
}

EditBlock& Editor::startBlock(int sh_degree) {
  EditBlock& block = blocks_[block_count_++];
  block.sh_degree = sh_degree;
  block.is_sanitized = true;
  block.has_exact_position = block.is_wide = block.has_scale = false;
  std::ranges::fill(block.further.span(), 0.0);
  return block;
}

size_t Editor::unpack(size_t bytes, int sh_degree) {
  size_t count = 0;
  block_count_ = 0;
  for (size_t at = 0; at < bytes;) {
    EditBlock& block = startBlock(sh_degree);
    at += unpackBlock(&packed_[at], block);
    block.padSh(sh_degree_);
    count += block.count;
  }
  return count;
}

Status Editor::openArrays(int sh_degree, int kept_degree) {
  arrays_kept_degree_ = kept_degree;
  arrays_sh_degree_ = sh_degree;
  return arrays_.allocate(Layout::kFloats, sh_degree);
}

void Editor::takeArrays(size_t count) {
  block_count_ = 0;
  for (size_t first = 0; first < count; first += kBlockSplats) {
    const PlanePointers planes = arrays_.at(first);
    EditBlock& block = startBlock(arrays_sh_degree_);
    block.count = std::min(kBlockSplats, count - first);
    // A NaN makes a splat invalid even in a degree that is dropped.
    block.sh_rows = planes[kShPlane];
    block.sh_stride = arrays_.stride(kShPlane);
    measureSh(block);

    block.sh_degree = arrays_kept_degree_;
    decodeFloats(planes, arrays_sh_degree_, block);
    block.padSh(sh_degree_);
    for (size_t i = 0; i < block.count; i += 4) block.scale.store(i, loadTriples(planes[kScalesPlane] + 12 * i));
    block.has_scale = true;
    block.is_sanitized = false;
  }
}

void Editor::apply(Edits& edits) {
  for (EditBlock& block : blocks()) {
    for (stages::Stage& stage : edits) stage(block);
  }
}

size_t Editor::finish(bool sanitizes) {
  size_t count = 0;
  for (EditBlock& block : blocks()) {
    fillSpareLanes(block);
    if (block.has_exact_position) measureRounding(block, rounding_);
    HiddenSplats hidden;
    if (sanitizes && !block.is_sanitized) invalid_count_ += sanitize(block, hidden);
    count += block.count;
  }
  return count;
}

Status Editor::save() {
  if (saved_.size() == 0) SPLATPACK_TRY(saved_.allocate(packed_.size()));
  saved_bytes_ = 0;
  for (EditBlock& block : blocks()) {
    saved_bytes_ += packBlock(block, &saved_[saved_bytes_]);
    std::memcpy(&saved_[saved_bytes_], block.further.data(), furtherBytes(block));
    saved_bytes_ += furtherBytes(block);
  }
  return {};
}

void Editor::restore(size_t bytes) {
  block_count_ = 0;
  for (size_t at = 0; at < bytes;) {
    EditBlock& block = startBlock(sh_degree_);
    at += unpackBlock(&packed_[at], block);
    std::memcpy(block.further.data(), &packed_[at], furtherBytes(block));
    at += furtherBytes(block);
    fillSpareLanes(block);
  }
}

void Editor::giveArrays() {
  size_t first = 0;
  for (const EditBlock& block : blocks()) {
    const PlanePointers planes = result_.at(first);
    encodeFloats(block, planes);
    for (size_t i = 0; block.has_scale && i < block.count; i += 4) {
      storeTriples(planes[kScalesPlane] + 12 * i, block.scale.load(i));
    }
    first += block.count;
  }
}

void Editor::startPass() {
  invalid_count_ = 0;
  rounding_ = {};
}

}  // namespace splatpack
