#include "core/simd_math.hpp"
#include "splat/layouts.hpp"
#include "splat/rows.hpp"

namespace splatpack {
namespace {

Int4 packHalves(Float4 low, Float4 high) { return toHalf(low) | toHalf(high) << 16; }

/// x, y, z of whichever of q, q·i, q·j and q·k has the largest |w|, with w made positive. All four describe the same
/// Gaussian, and a reader's square root is accurate only where w is large.
Lanes<3> rotationWithLargestW(const Lanes<4>& q) {
  const auto [x, y, z, w] = q;
  Lanes<4> best = q;
  for (const Lanes<4>& rotated : {Lanes<4>{w, z, -y, -x}, Lanes<4>{-z, w, x, -y}, Lanes<4>{y, -x, w, -z}}) {
    const Int4 better = abs(rotated[3]) > abs(best[3]);
    for (size_t i = 0; i < 4; ++i) best[i] = select(better, rotated[i], best[i]);
  }
  const Int4 sign = signOf(best[3]);
  return {flipSign(best[0], sign), flipSign(best[1], sign), flipSign(best[2], sign)};
}

}  // namespace

void encodeLarge(const Block& block, const PlanePointers& planes) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [r, g, b] = block.color.load(i);
    const auto [x, y, z] = block.position.load(i);
    const auto [qx, qy, qz] = rotationWithLargestW(block.rotation.load(i));
    const auto [sx, sy, sz] = block.log_scale.load(i);
    storePairs(planes[kColorPlane] + 8 * i, packHalves(r, g), packHalves(b, max(0.0F, block.opacity.load(i))));
    storeRows<Float4>(planes[kTransformAPlane] + 16 * i, 16, {x, y, z, fromBits(packHalves(qx, qy))});
    storePairs(planes[kTransformBPlane] + 8 * i, packHalves(qz, exp(sx)), packHalves(exp(sy), exp(sz)));
  }
}

void decodeLarge(const PlanePointers& planes, Block& block) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [rg, ba] = loadPairs(planes[kColorPlane] + 8 * i);
    const auto [x, y, z, qxy] = loadRows<Float4>(planes[kTransformAPlane] + 16 * i, 16);
    const auto [qz_sx, sy_sz] = loadPairs(planes[kTransformBPlane] + 8 * i);
    const Float4 qx = fromHalf(bitsOf(qxy));
    const Float4 qy = fromHalf(bitsOf(qxy) >> 16);
    const Float4 qz = fromHalf(qz_sx);
    block.position.store(i, {x, y, z});
    block.rotation.store(i, {qx, qy, qz, sqrt(max(1.0F - qx * qx - qy * qy - qz * qz, 0.0F))});
    block.log_scale.store(i, {log(fromHalf(qz_sx >> 16)), log(fromHalf(sy_sz)), log(fromHalf(sy_sz >> 16))});
    block.color.store(i, {fromHalf(rg), fromHalf(rg >> 16), fromHalf(ba)});
    block.opacity.store(i, fromHalf(ba >> 16));
  }
}

}  // namespace splatpack
