#include "formats/splat/reader.hpp"

#include "splat/dequantize.hpp"
#include "splat/rows.hpp"

namespace splatpack::dot_splat {

void Reader::decode(size_t first, Block& block) const {
  const size_t count = block.count;
  const uint8_t* records = at(0, first);
  for (size_t i = 0; i < count; i += 4, records += 4 * kRecordBytes) {
    const auto [x, y, z, sx] = loadRows<Float4>(records, kRecordBytes);
    const auto [sy, sz, color, rotation] = loadRows<Float4>(records + 16, kRecordBytes);
    block.position.store(i, {x, y, z});
    block.log_scale.store(i, {log(sx), log(sy), log(sz)});
    storeByteColors(bitsOf(color), i, block);
    // The sink normalises, so the factor of 128 can stay.
    const Int4 words = bitsOf(rotation);
    const auto component = [&](int shift) { return toFloat(((words >> shift) & 255) - 128); };
    block.rotation.store(i, {component(8), component(16), component(24), component(0)});
  }
  paddedShRows(block, 0);
}

}  // namespace splatpack::dot_splat
