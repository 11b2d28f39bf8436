#pragma once

#include <array>

#include "splat/block.hpp"

namespace splatpack {

/// The forms that splats take in memory: the GPU layouts of docs/layouts.md, and plain float arrays.
enum class Layout { kCompact, kTight, kLarge, kFloats };

inline constexpr size_t kMaxPlanes = 6;
inline constexpr int kMaxPackedShDegree = 3;

/// Planes of the GPU layouts. SH is the last plane of every form.
enum PackedPlane { kColorPlane, kTransformAPlane, kTransformBPlane, kBaseColorPlane, kSh5Plane, kShPlane };
/// Planes of `kFloats`, as `Gaussians` has them in JavaScript.
enum FloatPlane { kPositionsPlane, kRotationsPlane, kScalesPlane, kColorsPlane, kOpacitiesPlane };

using Vec3 = std::array<float, 3>;
using PlaneStrides = std::array<size_t, kMaxPlanes>;
/// Where a block's first splat lies in each plane. Kernels touch up to four splats and 16 bytes past its last.
using PlanePointers = std::array<uint8_t*, kMaxPlanes>;

/// Which planes compact and tight get for colour that depends on the view. Only the renderer asks for the last two.
struct ShPlanes {
  bool sh8 = true;
  bool base_color = false;
  bool sh5 = false;
};

/// Bytes a splat in each plane; 0 for a plane that the form lacks.
PlaneStrides planeStrides(Layout layout, int sh_degree, ShPlanes sh_planes = {});

/// Writes a sanitized block. `origin` matters to tight alone.
void encodeBlock(Layout layout, const Block& block, const Vec3& origin, const PlanePointers& planes,
                 ShPlanes sh_planes = {});

/// Fills `block.count` splats from planes of degree `sh_degree`, which may be above the block's.
void decodeBlock(Layout layout, int sh_degree, const PlanePointers& planes, const Vec3& origin, Block& block);

/// Room for a batch of splats in one form: the fixed window through which they enter or leave the heap.
class PlaneWindow {
 public:
  /// Few enough that a window stays in the second-level cache, enough that calls from JavaScript cost nothing.
  static constexpr size_t kCapacity = 8 * kBlockSplats;

  Status allocate(Layout layout, int sh_degree, ShPlanes sh_planes = {});
  PlanePointers at(size_t splat);
  size_t stride(size_t plane) const { return strides_[plane]; }

 private:
  PlaneStrides strides_{};
  std::array<Buffer<uint8_t>, kMaxPlanes> planes_;
};

}  // namespace splatpack
