#include "formats/gltf_splats/reader.hpp"

#include <algorithm>

#include "core/simd_math.hpp"
#include "splat/rows.hpp"

namespace splatpack::gltf_splats {
namespace {

constexpr size_t kVec3Bytes = 12;

}  // namespace

Status Reader::open(const Encoding& encoding) {
  encoding_ = encoding;
  std::vector<size_t> strides(kFirstSh + shCoefficients(encoding.sh_degree), kVec3Bytes);
  strides[kRotation] = 4 * sizeof(float);
  strides[kColor] = encoding.color_components * sizeof(float);
  strides[kOpacity] = encoding.has_opacity ? sizeof(float) : 0;
  return setWindows(strides);
}

bool Reader::hasNegativeScale(size_t count) const {
  const uint8_t* scales = at(kScale, 0);
  bool found = false;
  for (size_t i = 0; i < 3 * count; ++i) found |= load<float>(scales + sizeof(float) * i) < 0;
  return found;
}

/// Each attribute has r, g and b of one coefficient, so four of them transpose into a run of each channel.
void Reader::decodeSh(size_t first, Block& block) const {
  float* out = paddedShRows(block, encoding_.sh_degree);
  const size_t wanted = shCoefficients(block.sh_degree);
  const size_t kept = std::min(wanted, shCoefficients(encoding_.sh_degree));
  std::array<const uint8_t*, shCoefficients(kMaxShDegree)> sources;
  for (size_t k = 0; k < kept; ++k) sources[k] = at(kFirstSh + k, first);
  const size_t count = block.count;
  for (size_t k = 0; k < kept; k += 4) {
    // A last run of three is moved back by one. At degree 1 it spills a zero, which is padding or is overwritten.
    const size_t from = kept < 4 ? 0 : std::min(k, kept - 4);
    for (size_t i = 0; i < count; ++i) {
      Lanes<4> lanes;
      for (size_t j = 0; j < 4; ++j) lanes[j] = Float4::load(sources[std::min(from + j, kept - 1)] + kVec3Bytes * i);
      transpose(lanes[0], lanes[1], lanes[2], lanes[3]);
      for (size_t c = 0; c < 3; ++c) {
        float* run = out + (3 * i + c) * wanted + from;
        lanes[c].store(run);
        if (kept < 4) run[3] = 0;
      }
    }
  }
}

void Reader::decode(size_t first, Block& block) const {
  for (size_t i = 0; i < block.count; i += 4) {
    block.position.store(i, loadTriples(at(kPosition, first + i)));
    block.rotation.store(i, loadRows<Float4>(at(kRotation, first + i), stride(kRotation)));
    const auto [sx, sy, sz] = loadTriples(at(kScale, first + i));
    block.log_scale.store(i, encoding_.has_log_scale ? Lanes<3>{sx, sy, sz} : Lanes<3>{log(sx), log(sy), log(sz)});
    const Lanes<4> color = loadRows<Float4>(at(kColor, first + i), stride(kColor));
    for (size_t c = 0; c < 3; ++c) block.color[c].store(i, encoding_.has_dc ? color[c] * kShC0 + 0.5F : color[c]);
    const Float4 alpha = encoding_.color_components == 4 ? color[3] : Float4(1.0F);
    block.opacity.store(i, encoding_.has_opacity ? Float4::load(at(kOpacity, first + i)) : alpha);
  }
  decodeSh(first, block);
}

}  // namespace splatpack::gltf_splats
