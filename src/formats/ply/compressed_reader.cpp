#include "formats/ply/compressed_reader.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/simd_math.hpp"
#include "formats/ply/fields.hpp"
#include "formats/ply/values.hpp"
#include "splat/dequantize.hpp"
#include "splat/rows.hpp"

namespace splatpack::ply {
namespace {

constexpr size_t kChunkSplats = 256;
static_assert(kChunkSplats == kBlockSplats, "Each block is decoded with the bounds of one chunk");

/// Keeps the windows to a few megabytes whatever a header declares.
constexpr size_t kMaxRowBytes = 1024;

// Three least values, then three greatest, for each of these.
enum ChunkBounds : size_t { kPositionBounds = 0, kScaleBounds = 6, kColorBounds = 12 };
constexpr const char* kBoundNames[] = {"x", "y", "z", "scale_x", "scale_y", "scale_z", "r", "g", "b"};
constexpr const char* kWordNames[] = {"packed_position", "packed_rotation", "packed_scale", "packed_color"};

[[gnu::cold, clang::minsize]] Problem headerFault(size_t line, std::string_view what) {
  return {code::kInvalidHeader, linePath(line), text({"In a compressed PLY, ", what, "."})};
}

/// One axis of a chunk's bounds, and the field of a word that lies between them.
class FieldDecoder {
 public:
  FieldDecoder(const float* mins, int shift, int bits)
      : min_value_(mins[0]),
        step_((mins[3] - mins[0]) / static_cast<float>(largestCode(bits))),
        shift_(shift),
        mask_(largestCode(bits)) {
    // Equal bounds may be infinite, as for the missing axis of flat splats.
    if (mins[0] == mins[3]) step_ = 0.0F;
  }

  Float4 decode(Int4 words) const { return toFloat((words >> shift_) & mask_) * step_ + min_value_; }

 private:
  Float4 min_value_;
  Float4 step_;
  int shift_;
  int32_t mask_;
};

/// Decodes words of 11, 10 and 11 bits that lie in the first of `columns`, into all three.
void expandTriples(const float* mins, size_t count, Columns<3>& columns) {
  const FieldDecoder x(mins, 21, 11), y(mins + 1, 11, 10), z(mins + 2, 0, 11);
  for (size_t i = 0; i < count; i += 4) {
    const Int4 words = bitsOf(columns[0].load(i));
    columns.store(i, {x.decode(words), y.decode(words), z.decode(words)});
  }
}

void expandColors(const float* mins, size_t count, Block& block) {
  const FieldDecoder r(mins, 24, 8), g(mins + 1, 16, 8), b(mins + 2, 8, 8);
  for (size_t i = 0; i < count; i += 4) {
    const Int4 words = bitsOf(block.color[0].load(i));
    block.color.store(i, {r.decode(words), g.decode(words), b.decode(words)});
    block.opacity.store(i, fromCode(words, 0, 8));
  }
}

void expandRotations(size_t count, Columns<4>& rotation) {
  for (size_t i = 0; i < count; i += 4) {
    const Int4 words = bitsOf(rotation[0].load(i));
    const auto component = [&](int shift) {
      return (toFloat((words >> shift) & 1023) - 511.5F) * (1.41421356F / 1023);
    };
    const auto [w, x, y, z] = expandSmallestThree(words >> 30, component(20), component(10), component(0));
    rotation.store(i, {x, y, z, w});
  }
}

/// A byte stands for the middle of its step of 1/32, but 0 and 255 for exactly -4 and 4. Writes up to 7 too many.
void expandSh(const uint8_t* bytes, size_t count, float* out) {
  for (size_t i = 0; i < count; i += 8) {
    const v128_t codes = wasm_u16x8_load8x8(bytes + i);
    const v128_t ends =
        wasm_i16x8_sub(wasm_i16x8_eq(codes, wasm_i16x8_splat(0)), wasm_i16x8_eq(codes, wasm_i16x8_splat(255)));
    const v128_t sixty_fourths =
        wasm_i16x8_add(wasm_i16x8_add(codes, codes), wasm_i16x8_sub(ends, wasm_i16x8_splat(255)));
    (toFloat(Int4(wasm_i32x4_extend_low_i16x8(sixty_fourths))) * (1.0F / 64)).store(out + i);
    (toFloat(Int4(wasm_i32x4_extend_high_i16x8(sixty_fourths))) * (1.0F / 64)).store(out + i + 4);
  }
}

}  // namespace

bool isCompressed(const Header& header) {
  const Element* vertex = header.find("vertex");
  return vertex != nullptr && vertex->find(kWordNames[0]) != nullptr;
}

[[gnu::cold, clang::minsize]] Status CompressedReader::findSh() {
  const Element* sh = tables_[kSh];
  if (sh == nullptr) return {};
  auto values = findShProperties(*sh);
  SPLATPACK_TRY(values);
  sh_values_ = std::move(*values);
  sh_degree_ = shDegreeOf(sh_values_.size());
  if (sh_degree_ == 0) {
    tables_[kSh] = nullptr;
    return {};
  }
  if (sh->count != count()) return headerFault(sh->line, "\"sh\" must have as many rows as \"vertex\"");
  sh_is_in_order_ = sh->row_bytes == sh_values_.size();
  for (size_t i = 0; i < sh_values_.size(); ++i) {
    if (sh_values_[i]->type != Type::kU8) return headerFault(sh_values_[i]->line, "SH values must be uchar");
    sh_is_in_order_ = sh_is_in_order_ && sh_values_[i]->offset == i;
  }
  return {};
}

[[gnu::cold, clang::minsize]] Status CompressedReader::open(const Header& header) {
  if (header.encoding != Encoding::kLittleEndian) return headerFault(2, "the format must be binary_little_endian");
  for (const Element& element : header.elements) {
    if (element.has_lists && element.count > 0) return headerFault(element.line, "rows must have no lists");
  }
  tables_ = {header.find("chunk"), header.find("vertex"), header.find("sh")};
  const Element* chunks = tables_[kChunks];
  const Element* vertices = tables_[kVertices];
  if (chunks == nullptr) return headerFault(vertices->line, "the element \"chunk\" is missing");
  if (checkedMultiply(chunks->count, kChunkSplats) < count()) {
    return headerFault(chunks->line, text({chunks->count, " chunks of 256 cannot hold ", count(), " splats"}));
  }

  for (size_t i = 0; i < kChunkValues; ++i) {
    const std::string name = text({i % 6 < 3 ? "min_" : "max_", kBoundNames[i / 6 * 3 + i % 3]});
    chunk_values_[i] = chunks->find(name);
    const bool is_optional = i >= kColorBounds && chunk_values_[kColorBounds] == nullptr;
    if (chunk_values_[i] == nullptr && !is_optional) return missingProperty(*chunks, name);
    if (chunk_values_[i] != nullptr && is_optional) return missingProperty(*chunks, "min_r");
  }
  for (size_t i = 0; i < word_offsets_.size(); ++i) {
    const Property* word = vertices->find(kWordNames[i]);
    if (word == nullptr) return missingProperty(*vertices, kWordNames[i]);
    if (word->type != Type::kU32 && word->type != Type::kI32)
      return headerFault(word->line, "packed values must be uint");
    word_offsets_[i] = word->offset;
  }
  SPLATPACK_TRY(findSh());

  for (size_t table = 0; table < kTableCount; ++table) {
    if (tables_[table] == nullptr) continue;
    if (tables_[table]->row_bytes > kMaxRowBytes)
      return headerFault(tables_[table]->line, "a row must be at most 1024 bytes");
    const size_t rows = PlaneWindow::kCapacity / (table == kChunks ? kChunkSplats : 1);
    SPLATPACK_TRY(windows_[table].allocate(rows * tables_[table]->row_bytes));
  }
  return {};
}

void CompressedReader::decodeVertices(const uint8_t* rows, const Chunk& chunk, Block& block) const {
  const size_t count = block.count;
  const size_t stride = tables_[kVertices]->row_bytes;
  // Each word first goes, as it is, to the first column of what it holds.
  const std::array<Column*, 4> words{&block.position[0], &block.rotation[0], &block.log_scale[0], &block.color[0]};
  if (stride == 16) {
    std::array<Column*, 4> by_lane;
    for (size_t word = 0; word < 4; ++word) by_lane[word_offsets_[word] / 4] = words[word];
    for (size_t i = 0; i < count; i += 4) {
      const Lanes<4> lanes = loadRows<Float4>(rows + 16 * i, 16);
      for (size_t lane = 0; lane < 4; ++lane) by_lane[lane]->store(i, lanes[lane]);
    }
  } else {
    for (size_t word = 0; word < 4; ++word) {
      for (size_t i = 0; i < count; ++i) std::memcpy(&(*words[word])[i], rows + i * stride + word_offsets_[word], 4);
    }
  }
  expandTriples(&chunk[kPositionBounds], count, block.position);
  expandRotations(count, block.rotation);
  expandTriples(&chunk[kScaleBounds], count, block.log_scale);
  expandColors(&chunk[kColorBounds], count, block);
}

void CompressedReader::decodeSh(const uint8_t* rows, Block& block) const {
  float* out = block.ownShRows();
  if (sh_is_in_order_ && block.sh_degree == sh_degree_) return expandSh(rows, block.count * sh_values_.size(), out);
  const size_t kept = shCoefficients(block.sh_degree);
  std::array<uint8_t, shValues(kMaxShDegree) + 8> bytes{};
  for (size_t i = 0; i < block.count; ++i, rows += tables_[kSh]->row_bytes, out += 3 * kept) {
    for (size_t channel = 0; channel < 3; ++channel) {
      const Property* const* values = &sh_values_[channel * shCoefficients(sh_degree_)];
      for (size_t k = 0; k < kept; ++k) bytes[channel * kept + k] = rows[values[k]->offset];
    }
    expandSh(bytes.data(), 3 * kept, out);
  }
}

void CompressedReader::read(size_t splats, SplatSink& sink) {
  Block& block = sink.block();
  for (size_t first = 0; first < splats; first += kChunkSplats) {
    const auto row = [&](Table table, size_t index) { return window(table) + index * tables_[table]->row_bytes; };
    Chunk chunk;
    for (size_t i = 0; i < kChunkValues; ++i) {
      const Property* value = chunk_values_[i];
      chunk[i] = i < kColorBounds + 3 ? 0 : 1;
      if (value == nullptr) continue;
      const uint8_t* bytes = row(kChunks, first / kChunkSplats) + value->offset;
      chunk[i] = static_cast<float>(readBinaryValue(bytes, value->type, Encoding::kLittleEndian));
    }
    block.count = std::min(kChunkSplats, splats - first);
    decodeVertices(row(kVertices, first), chunk, block);
    if (block.sh_degree > 0) decodeSh(row(kSh, first), block);
    sink.commit();
  }
}

}  // namespace splatpack::ply
