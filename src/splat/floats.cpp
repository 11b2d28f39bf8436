#include "core/simd_math.hpp"
#include "splat/layouts.hpp"
#include "splat/rows.hpp"

namespace splatpack {

void encodeFloats(const Block& block, const PlanePointers& planes) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [sx, sy, sz] = block.log_scale.load(i);
    storeTriples(planes[kPositionsPlane] + 12 * i, block.position.load(i));
    storeRows(planes[kRotationsPlane] + 16 * i, 16, block.rotation.load(i));
    storeTriples(planes[kScalesPlane] + 12 * i, {exp(sx), exp(sy), exp(sz)});
    storeTriples(planes[kColorsPlane] + 12 * i, block.color.load(i));
    block.opacity.load(i).store(planes[kOpacitiesPlane] + 4 * i);
  }

  // From channel order to coefficient order, four coefficients at a time. The next splat overwrites the excess.
  const size_t channel_bytes = shCoefficients(block.sh_degree) * sizeof(float);
  for (size_t i = 0; i < block.count; ++i) {
    uint8_t* out = planes[kShPlane] + i * 3 * channel_bytes;
    for (size_t at = 0; at < channel_bytes; at += 16) {
      const uint8_t* red = block.shRow(i) + at;
      storeTriples(out + 3 * at,
                   {Float4::load(red), Float4::load(red + channel_bytes), Float4::load(red + 2 * channel_bytes)});
    }
  }
}

void decodeFloats(const PlanePointers& planes, int sh_degree, Block& block) {
  for (size_t i = 0; i < block.count; i += 4) {
    const auto [sx, sy, sz] = loadTriples(planes[kScalesPlane] + 12 * i);
    block.position.store(i, loadTriples(planes[kPositionsPlane] + 12 * i));
    block.rotation.store(i, loadRows<Float4>(planes[kRotationsPlane] + 16 * i, 16));
    block.log_scale.store(i, {log(sx), log(sy), log(sz)});
    block.color.store(i, loadTriples(planes[kColorsPlane] + 12 * i));
    block.opacity.store(i, Float4::load(planes[kOpacitiesPlane] + 4 * i));
  }

  const size_t kept = shCoefficients(block.sh_degree);
  float* out = block.ownShRows();
  for (size_t i = 0; i < block.count; ++i, out += 3 * kept) {
    const uint8_t* row = planes[kShPlane] + i * shValues(sh_degree) * sizeof(float);
    // Convert four coefficients at a time, starting with the last. Their excess lands at the start of the next channel,
    // which is written later.
    for (size_t k = roundUp<size_t>(kept, 4); k > 0;) {
      k -= 4;
      const Lanes<3> channels = loadTriples(row + 12 * k);
      for (size_t channel = 0; channel < 3; ++channel) channels[channel].store(out + channel * kept + k);
    }
  }
}

}  // namespace splatpack
