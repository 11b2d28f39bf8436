#include "edit/editor.hpp"

#include <cmath>
#include <cstring>

#include "core/bytes.hpp"
#include "splat/layouts.hpp"

namespace splatpack {
namespace {

bool isInside(const Bounds& box, const Vec3& point) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!(point[axis] >= box.min[axis] && point[axis] <= box.max[axis])) return false;
  }
  return true;
}

bool allFinite(const uint8_t* floats, size_t bytes) {
  bool finite = true;
  for (size_t at = 0; at < bytes; at += sizeof(float)) finite &= std::isfinite(load<float>(floats + at));
  return finite;
}

bool isKept(const Edits& edits, const PlaneWindow& window, const PlanePointers& splat) {
  if (edits.crop && !isInside(*edits.crop, load<Vec3>(splat[kPositionsPlane]))) return false;
  if (!edits.min_opacity) return true;
  bool visible = load<float>(splat[kOpacitiesPlane]) >= *edits.min_opacity;
  for (size_t plane = 0; plane < kMaxPlanes; ++plane)
    visible = visible && allFinite(splat[plane], window.stride(plane));
  return visible;
}

}  // namespace

Status Editor::open(int sh_degree) {
  SPLATPACK_TRY(block_.setShDegree(sh_degree));
  return output_.allocate(Layout::kFloats, sh_degree);
}

Status Editor::startInput(int sh_degree, const Edits& edits) {
  if (edits.transform && shDegree() > kMaxRotatedShDegree) {
    return Problem{code::kUnsupportedFeature, "",
                   text({"SH above degree ", kMaxRotatedShDegree, " cannot be moved. Lower it with maxShDegree."})};
  }
  edits_ = edits;
  selects_ = edits.crop || edits.min_opacity || sh_degree != shDegree();
  return selects_ ? input_.allocate(Layout::kFloats, sh_degree) : Status{};
}

size_t Editor::apply(size_t count) {
  const size_t kept = selects_ ? select(count) : count;
  if (edits_.transform) transform(*edits_.transform, kept);
  return kept;
}

size_t Editor::select(size_t count) {
  size_t kept = 0;
  for (size_t splat = 0; splat < count; ++splat) {
    const PlanePointers from = input_.at(splat);
    if (!isKept(edits_, input_, from)) continue;
    const PlanePointers to = output_.at(kept++);
    for (size_t plane = 0; plane < kMaxPlanes; ++plane) {
      // SH goes coefficient by coefficient here, so a lower degree is a prefix of a higher one.
      const size_t shared = std::min(input_.stride(plane), output_.stride(plane));
      for (size_t at = 0; at < shared; at += 16) Float4::load(from[plane] + at).store(to[plane] + at);
      for (size_t at = shared; at < output_.stride(plane); at += 16) Float4(0.0F).store(to[plane] + at);
    }
  }
  return kept;
}

void Editor::transform(const Similarity& similarity, size_t count) {
  // Encoding spills past a block's end, into splats that are still to be read, so their first bytes are put back.
  constexpr size_t kSpillBytes = 64;
  uint8_t spilled[kMaxPlanes][kSpillBytes];
  uint8_t unused_scales[kBlockSplats * sizeof(Vec3) + kSpillBytes];
  for (size_t first = 0; first < count; first += kBlockSplats) {
    block_.count = std::min(kBlockSplats, count - first);
    PlanePointers planes = output_.at(first);
    const PlanePointers next = output_.at(first + block_.count);
    decodeFloats(planes, shDegree(), block_);
    replaceZeroRotations(block_);
    similarity.apply(block_);
    planes[kScalesPlane] = unused_scales;
    for (size_t plane = 0; plane < kMaxPlanes; ++plane) std::memcpy(spilled[plane], next[plane], kSpillBytes);
    encodeFloats(block_, planes);
    for (size_t plane = 0; plane < kMaxPlanes; ++plane) std::memcpy(next[plane], spilled[plane], kSpillBytes);
  }
  uint8_t* scales = output_.at(0)[kScalesPlane];
  for (size_t at = 0; at < count * sizeof(Vec3); at += 16)
    (Float4::load(scales + at) * edits_.scale).store(scales + at);
}

size_t Editor::loadSanitized(size_t first, size_t count) {
  block_.count = count;
  decodeFloats(output_.at(first), shDegree(), block_);
  for (size_t splat = count; splat < roundUp<size_t>(count, 4); ++splat) {
    for (size_t axis = 0; axis < 3; ++axis) {
      block_.position[axis][splat] = block_.rotation[axis][splat] = 0;
      block_.log_scale[axis][splat] = block_.color[axis][splat] = 0;
    }
    block_.rotation[3][splat] = block_.opacity[splat] = 1;
  }
  HiddenSplats hidden;
  return sanitize(block_, hidden);
}

}  // namespace splatpack
