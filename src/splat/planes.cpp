#include "splat/planes.hpp"

#include "splat/layouts.hpp"

namespace splatpack {
namespace {

void encodeShPlanes(const Block& block, const PlanePointers& planes, ShPlanes wanted) {
  if (wanted.sh8) encodeSh8(block, planes[kShPlane]);
  if (wanted.base_color) encodeBaseColor(block, planes[kBaseColorPlane]);
  if (wanted.sh5) encodeSh5(block, planes[kSh5Plane]);
}

}  // namespace

PlaneStrides planeStrides(Layout layout, int sh_degree, ShPlanes sh_planes) {
  const size_t base_color = sh_planes.base_color ? 4 : 0;
  const size_t sh5 = sh_planes.sh5 ? sh5Stride(sh_degree) : 0;
  const size_t sh8 = sh_planes.sh8 ? sh8Stride(sh_degree) : 0;
  switch (layout) {
    case Layout::kCompact:
      return {4, 16, 4, base_color, sh5, sh8};
    case Layout::kTight:
      return {4, 16, 0, base_color, sh5, sh8};
    case Layout::kLarge:
      return {8, 16, 8, 0, 0, sh16Stride(sh_degree)};
    case Layout::kFloats:
      break;
  }
  return {12, 16, 12, 12, 4, shValues(sh_degree) * sizeof(float)};
}

void encodeBlock(Layout layout, const Block& block, const Vec3& origin, const PlanePointers& planes,
                 ShPlanes sh_planes) {
  switch (layout) {
    case Layout::kCompact:
      encodeCompact(block, planes);
      return encodeShPlanes(block, planes, sh_planes);
    case Layout::kTight:
      encodeTight(block, origin, planes);
      return encodeShPlanes(block, planes, sh_planes);
    case Layout::kLarge:
      encodeLarge(block, planes);
      return encodeSh16(block, planes[kShPlane]);
    case Layout::kFloats:
      return encodeFloats(block, planes);
  }
}

void decodeBlock(Layout layout, int sh_degree, const PlanePointers& planes, const Vec3& origin, Block& block) {
  switch (layout) {
    case Layout::kCompact:
      decodeCompact(planes, block);
      return decodeSh8(planes[kShPlane], sh_degree, block);
    case Layout::kTight:
      decodeTight(planes, origin, block);
      return decodeSh8(planes[kShPlane], sh_degree, block);
    case Layout::kLarge:
      decodeLarge(planes, block);
      return decodeSh16(planes[kShPlane], sh_degree, block);
    case Layout::kFloats:
      return decodeFloats(planes, sh_degree, block);
  }
}

[[gnu::cold, clang::minsize]] Status PlaneWindow::allocate(Layout layout, int sh_degree, ShPlanes sh_planes) {
  strides_ = planeStrides(layout, sh_degree, sh_planes);
  for (size_t i = 0; i < kMaxPlanes; ++i) SPLATPACK_TRY(planes_[i].allocate((kCapacity + 4) * strides_[i]));
  return {};
}

PlanePointers PlaneWindow::at(size_t splat) {
  PlanePointers pointers;
  for (size_t i = 0; i < kMaxPlanes; ++i) pointers[i] = planes_[i].data() + splat * strides_[i];
  return pointers;
}

}  // namespace splatpack
