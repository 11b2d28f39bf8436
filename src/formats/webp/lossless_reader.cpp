#include "formats/webp/lossless_reader.hpp"

#include "core/simd.hpp"

namespace splatpack::webp {
namespace {

/// A batch holds two rows of the maximum width, so it stays in the second-level cache until the caller has copied it.
constexpr size_t kBatchPixels = 2 << kSideBits;

void argbToRgba(uint32_t* row, uint32_t width) {
  for (uint32_t x = 0; x < width; x += 4) {
    const v128_t pixels = wasm_v128_load(row + x);
    wasm_v128_store(row + x, wasm_i8x16_shuffle(pixels, pixels, 2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15));
  }
}

}  // namespace

Status LosslessReader::open(ByteSource& source, uint64_t pixels) {
  SPLATPACK_TRY(reader_.open(source));
  if (!reader_.reserve(BitReader::kMaxReserved) || reader_.read(8) != kSignature) return damaged();
  coded_width_ = width_ = 1 + reader_.read(kSideBits);
  height_ = 1 + reader_.read(kSideBits);
  // A hint that alpha is used, then a version.
  if (reader_.read(4) > 1 || uint64_t{width_} * height_ != pixels) return damaged();

  TableBudget budget;
  for (uint32_t seen = 0; reader_.read(1) != 0;) {
    const auto kind = static_cast<Transform::Kind>(reader_.read(2));
    if ((seen >> kind & 1) != 0) return damaged();
    seen |= 1U << kind;
    Transform& transform = transforms_[transform_count_++];
    SPLATPACK_TRY(transform.read(reader_, budget, kind, coded_width_, height_));
    coded_width_ = transform.codedWidth();
  }
  SPLATPACK_TRY(stream_.open(reader_, budget, coded_width_, height_, true));
  return rows_.allocate(kBatchPixels);
}

Result<Bytes> LosslessReader::nextRows() {
  size_t filled = 0;
  for (; y_ < height_ && filled + width_ <= kBatchPixels; ++y_, filled += width_) {
    const uint32_t* coded = stream_.nextRow(reader_);
    if (coded == nullptr) return damaged();
    uint32_t* row = &rows_[filled];
    std::copy_n(coded, coded_width_, row);
    for (size_t i = transform_count_; i-- > 0;) transforms_[i].undo(row, y_);
    argbToRgba(row, width_);
  }
  if (!reader_.reserve(0)) return damaged();
  return Bytes(reinterpret_cast<const uint8_t*>(rows_.data()), filled * sizeof(uint32_t));
}

}  // namespace splatpack::webp
