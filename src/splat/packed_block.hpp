#pragma once

#include <cstring>

#include "core/bytes.hpp"
#include "splat/planes.hpp"

// A block as one run of bytes, in which it passes from a reader's heap to a writer's: its count, the used part of each
// column, and its SH rows.
namespace splatpack {

inline constexpr size_t kWindowBlocks = PlaneWindow::kCapacity / kBlockSplats;

/// Returns the packed size of a full block.
constexpr size_t packedBlockBytes(int sh_degree) {
  return sizeof(uint32_t) + kBlockSplats * (Block::kColumnCount + shValues(sh_degree)) * sizeof(float);
}

/// Copies a short row, for which WASM's memory.copy has too much overhead. It may read and write up to 12 extra bytes.
inline void copyRow(const uint8_t* from, size_t bytes, uint8_t* to) {
  for (size_t at = 0; at < bytes; at += sizeof(Float4)) Float4::load(from + at).store(to + at);
}

/// Packs a block, and returns its size in bytes. It may overwrite up to 12 more bytes.
inline size_t packBlock(Block& block, uint8_t* out) {
  store(out, static_cast<uint32_t>(block.count));
  size_t size = sizeof(uint32_t);
  block.forEachColumn([&](const Column& column) {
    std::memcpy(out + size, column.values, block.count * sizeof(float));
    size += block.count * sizeof(float);
  });
  const size_t row_bytes = shValues(block.sh_degree) * sizeof(float);
  for (size_t i = 0; i < block.count; ++i, size += row_bytes) copyRow(block.shRow(i), row_bytes, out + size);
  return size;
}

/// Unpacks into a block of the same SH degree, and returns the packed size in bytes. The block's SH rows point into
/// `packed`.
inline size_t unpackBlock(uint8_t* packed, Block& block) {
  block.count = load<uint32_t>(packed);
  size_t size = sizeof(uint32_t);
  block.forEachColumn([&](Column& column) {
    std::memcpy(column.values, packed + size, block.count * sizeof(float));
    size += block.count * sizeof(float);
  });
  block.sh_rows = packed + size;
  block.sh_stride = shValues(block.sh_degree) * sizeof(float);
  return size + block.count * block.sh_stride;
}

}  // namespace splatpack
