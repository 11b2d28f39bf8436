#include "formats/ply/compressed_writer.hpp"

#include "spatial/spatial_order.hpp"
#include "splat/rows.hpp"

namespace splatpack::ply {
namespace {

/// One attribute's part of a chunk's row.
struct AttributeBounds {
  std::array<float, 3> low;
  std::array<float, 3> high;

  AttributeBounds(const Columns<3>& columns, size_t count) {
    for (size_t axis = 0; axis < 3; ++axis) {
      Float4 min_value = kInfinity;
      Float4 max_value = -kInfinity;
      for (size_t i = 0; i < count; i += 4) {
        min_value = min(min_value, columns[axis].load(i));
        max_value = max(max_value, columns[axis].load(i));
      }
      low[axis] = minLane(min_value);
      high[axis] = maxLane(max_value);
    }
  }

  Int4 code(size_t axis, Float4 value, int bits) const {
    // Halving keeps the span finite. An empty span gives a NaN, which `toCode` takes as zero.
    return toCode((value * 0.5F - low[axis] * 0.5F) / (high[axis] * 0.5F - low[axis] * 0.5F), bits);
  }

  /// How far a value lies from what its code stands for.
  Float4 error(size_t axis, Float4 value, int bits) const {
    const Float4 t = fromCode(code(axis, value, bits), 0, bits);
    return (low[axis] * 0.5F - value * 0.5F + (high[axis] * 0.5F - low[axis] * 0.5F) * t) * 2.0F;
  }

  Lanes<3> errors(const Lanes<3>& v) const { return {error(0, v[0], 11), error(1, v[1], 10), error(2, v[2], 11)}; }

  Int4 pack(const Lanes<3>& v) const { return code(0, v[0], 11) << 21 | code(1, v[1], 10) << 11 | code(2, v[2], 11); }
};

struct Chunk {
  AttributeBounds position;
  AttributeBounds log_scale;
  AttributeBounds color;

  explicit Chunk(const Block& block)
      : position(block.position, block.count),
        log_scale(block.log_scale, block.count),
        color(block.color, block.count) {
    Bounds visible;
    growVisibleBounds(block, visible);
    if (visible.min[0] > visible.max[0]) return;
    position.low = visible.min;
    position.high = visible.max;
  }
};

static_assert(sizeof(Chunk) == 18 * sizeof(float), "A chunk is written as it lies in memory");

constexpr size_t kVertexBytes = 16;
static_assert(sizeof(Point) == kVertexBytes);

void writeVertices(const Block& block, const Chunk& chunk, uint8_t* out) {
  for (size_t i = 0; i < block.count; i += 4) {
    const SmallestThree q(scalarFirst(block.rotation.load(i)));
    const auto channel = [&](size_t c) { return chunk.color.code(c, block.color[c].load(i), 8); };
    storeRows<Int4>(out + i * kVertexBytes, kVertexBytes,
                    {chunk.position.pack(block.position.load(i)),
                     q.largest << 30 | q.code(0, 10) << 20 | q.code(1, 10) << 10 | q.code(2, 10),
                     chunk.log_scale.pack(block.log_scale.load(i)),
                     packBytes(toCode(block.opacity.load(i), 8), channel(2), channel(1), channel(0))});
  }
}

}  // namespace

Status CompressedWriter::open(const SplatStore& store) {
  store_ = &store;
  SPLATPACK_TRY(order_.allocate(store.count()));
  SPLATPACK_TRY(store.listPoints(rows_));
  orderInChunks(rows_.span(), kBlockSplats);
  for (size_t i = 0; i < order_.size(); ++i) order_[i] = rows_[i].id;
  return {};
}

size_t CompressedWriter::write(Table table, size_t first, size_t count, Drift& drift, uint8_t* out) {
  const std::span<const uint32_t> ids = order_.span().subspan(first, count);
  if (table == kSh) {
    const size_t row_bytes = shValues(store_->shDegree());
    for (size_t i = 0; i < count; ++i) {
      const uint8_t* row = store_->shRow(ids[i]);
      for (size_t at = 0; at < row_bytes; at += 16) Int4::load(row + at).store(out + i * row_bytes + at);
    }
    return count * row_bytes;
  }
  uint8_t* vertices = reinterpret_cast<uint8_t*>(rows_.data() + first);
  if (table == kVertices) {
    std::memcpy(out, vertices, count * kVertexBytes);
    return count * kVertexBytes;
  }
  store_->readBlocks(ids, [&](const Block& block, size_t at) {
    const Chunk chunk(block);
    store(out + at / kBlockSplats * sizeof(Chunk), chunk);
    writeVertices(block, chunk, vertices + at * kVertexBytes);
    for (size_t i = 0; i < block.count; i += 4) drift.add(chunk.position.errors(block.position.load(i)), block, i);
    for (size_t c = 0; c < 3; ++c) color_range_ = std::max(color_range_, chunk.color.high[c] - chunk.color.low[c]);
  });
  return roundUp(count, kBlockSplats) / kBlockSplats * sizeof(Chunk);
}

}  // namespace splatpack::ply
