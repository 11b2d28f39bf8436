#include "formats/glb/reader.hpp"

#include <algorithm>

#include "core/simd_math.hpp"
#include "splat/rows.hpp"

namespace splatpack::glb {
namespace {

constexpr size_t kVec3Bytes = 12;

}  // namespace

Status Reader::open(const AttributeEncoding& encoding) {
  encoding_ = encoding;
  std::vector<size_t> strides(kFirstSh + shCoefficients(encoding.sh_degree), kVec3Bytes);
  strides[kRotation] = 4 * sizeof(float);
  strides[kColor] = encoding.color_components * sizeof(float);
  strides[kOpacity] = encoding.has_opacity ? sizeof(float) : 0;
  if (encoding.row_bytes == 0) return setWindows(strides);
  encoding_.offsets.resize(strides.size());
  if (std::ranges::max(encoding_.offsets) >= encoding.row_bytes) {
    return Problem{code::kInvalidData, "", "An attribute lies outside its row."};
  }
  return setWindows({&encoding.row_bytes, 1});
}

Reader::Rows Reader::rowsOf(size_t attribute, size_t first) const {
  if (encoding_.row_bytes == 0) return {at(attribute, first), stride(attribute)};
  return {at(0, first) + encoding_.offsets[attribute], encoding_.row_bytes};
}

bool Reader::hasNegativeScale(size_t count) const {
  const Rows scales = rowsOf(kScale, 0);
  bool found = false;
  for (size_t i = 0; i < count; ++i) found |= (laneBits(Float4::load(scales[i]) < 0.0F) & 0b111) != 0;
  return found;
}

/// Each attribute has r, g and b of one coefficient, so four of them transpose into a run of each channel.
void Reader::decodeSh(size_t first, Block& block) const {
  float* out = paddedShRows(block, encoding_.sh_degree);
  const size_t wanted = shCoefficients(block.sh_degree);
  const size_t kept = std::min(wanted, shCoefficients(encoding_.sh_degree));
  std::array<Rows, shCoefficients(kMaxShDegree)> sources;
  for (size_t k = 0; k < kept; ++k) sources[k] = rowsOf(kFirstSh + k, first);
  const size_t count = block.count;
  for (size_t k = 0; k < kept; k += 4) {
    // If three coefficients are left, start one earlier so that there are four. Degree 1 has only three, so it writes
    // an extra zero, which is padding or is overwritten.
    const size_t from = kept < 4 ? 0 : std::min(k, kept - 4);
    for (size_t i = 0; i < count; ++i) {
      Lanes<4> lanes;
      for (size_t j = 0; j < 4; ++j) lanes[j] = Float4::load(sources[std::min(from + j, kept - 1)][i]);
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
    const auto load = [&](Attribute attribute) {
      const Rows rows = rowsOf(attribute, first + i);
      return loadRows<Float4>(rows.first, rows.stride);
    };
    const auto [x, y, z, after_position] = load(kPosition);
    block.position.store(i, {x, y, z});
    block.rotation.store(i, load(kRotation));
    const auto [sx, sy, sz, after_scale] = load(kScale);
    block.log_scale.store(i, encoding_.has_log_scale ? Lanes<3>{sx, sy, sz} : Lanes<3>{log(sx), log(sy), log(sz)});
    const Lanes<4> color = load(kColor);
    for (size_t c = 0; c < 3; ++c) block.color[c].store(i, encoding_.has_dc ? color[c] * kShC0 + 0.5F : color[c]);
    const Float4 alpha = encoding_.color_components == 4 ? color[3] : Float4(1.0F);
    block.opacity.store(i, encoding_.has_opacity ? load(kOpacity)[0] : alpha);
  }
  decodeSh(first, block);
}

}  // namespace splatpack::glb
