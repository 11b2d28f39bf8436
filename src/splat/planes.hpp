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
/// The address of a block's first splat in each plane. Kernels may access up to four splats and 16 bytes past the
/// block's last splat.
using PlanePointers = std::array<uint8_t*, kMaxPlanes>;

/// Which planes compact and tight get for colour that depends on the view. Only the renderer asks for the last two.
struct ShPlanes {
  bool sh8 = true;
  bool base_color = false;
  bool sh5 = false;
};

/// Returns the bytes for each splat in each plane, or 0 for a plane that the layout does not have.
PlaneStrides planeStrides(Layout layout, int sh_degree, ShPlanes sh_planes = {});

/// Encodes a sanitized block. Only the tight layout uses `origin`.
void encodeBlock(Layout layout, const Block& block, const Vec3& origin, const PlanePointers& planes,
                 ShPlanes sh_planes = {});

/// Fills `block.count` splats from planes of degree `sh_degree`, which may be above the block's.
void decodeBlock(Layout layout, int sh_degree, const PlanePointers& planes, const Vec3& origin, Block& block);

/// A fixed buffer for one batch of splats in one layout. Splats enter and leave the heap through it.
class PlaneWindow {
 public:
  /// This is small enough for a window to stay in the second-level cache, and large enough to make the cost of calls
  /// from JavaScript negligible.
  static constexpr size_t kCapacity = 8 * kBlockSplats;

  Status allocate(Layout layout, int sh_degree, ShPlanes sh_planes = {});
  PlanePointers at(size_t splat);
  size_t stride(size_t plane) const { return strides_[plane]; }

 private:
  PlaneStrides strides_{};
  std::array<Buffer<uint8_t>, kMaxPlanes> planes_;
};

}  // namespace splatpack
