#include "formats/ply/plain_reader.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/simd_math.hpp"

namespace splatpack::ply {
namespace {

/// Room for a whole batch at degree 3. A smaller window would suit the cache, but each filling costs microseconds of
/// calls.
constexpr size_t kWindowBytes = size_t{512} << 10;
/// For rows that are walked, where what a batch leaves is moved to the window's start.
constexpr size_t kWalkedWindowBytes = size_t{64} << 10;

}  // namespace

[[gnu::cold, clang::minsize]] Status PlainReader::open(const Header& header) {
  header_ = &header;
  vertex_ = header.find("vertex");
  if (header.find("codebook_centers") != nullptr || (vertex_ == nullptr && header.find("vertex_0") != nullptr)) {
    return Problem{code::kUnsupportedFeature, "", "Codebook PLY (reduced 3DGS) is not supported. Export a plain PLY."};
  }
  if (vertex_ == nullptr) return Problem{code::kMissingProperty, "", "The PLY has no \"vertex\" element."};
  Result<Fields> fields = findFields(*vertex_);
  SPLATPACK_TRY(fields);
  fields_ = std::move(*fields);

  reads_in_place_ =
      header.encoding == Encoding::kLittleEndian && !vertex_->has_lists && vertex_->row_bytes <= kWindowBytes / 4;
  for (const Property* source : fields_.sources) reads_in_place_ &= source == nullptr || source->type == Type::kF32;
  const size_t field_count = fields_.sources.size();
  std::vector<size_t> offsets(field_count, RowDecoder::kAbsent);
  for (size_t field = 0; field < field_count; ++field) {
    if (const Property* source = fields_.sources[field]) offsets[field] = reads_in_place_ ? source->offset : 4 * field;
  }
  const size_t stride = reads_in_place_ ? vertex_->row_bytes : 4 * field_count;
  decoder_ = RowDecoder(fields_, std::move(offsets), stride);
  walker_ = RowWalker(header);
  element_ = header.elements.data();

  rows_to_inspect_ = static_cast<size_t>(std::min<uint64_t>(count(), std::min<size_t>(32, kWindowBytes / stride)));

  // A whole number of blocks, so that a file in memory leaves no partial row behind to be moved.
  const size_t rows = std::min(kWindowBytes / stride, PlaneWindow::kCapacity);
  capacity_ =
      reads_in_place_ ? (rows < kBlockSplats ? rows : rows / kBlockSplats * kBlockSplats) * stride : kWalkedWindowBytes;
  SPLATPACK_TRY(window_.allocate(capacity_ + 3 * stride));
  size_t widest = 0;
  for (const Element& element : header.elements) widest = std::max(widest, element.properties.size());
  SPLATPACK_TRY(values_.allocate(widest));
  return staged_rows_.allocate(reads_in_place_ ? 0 : kBlockSplats * field_count);
}

uint64_t PlainReader::minBodyBytes() const {
  const bool is_ascii = header_->encoding == Encoding::kAscii;
  uint64_t bytes = 0;
  for (const Element* element = header_->elements.data(); element <= vertex_; ++element) {
    bytes = checkedAdd(bytes,
                       checkedMultiply(element->count, is_ascii ? 2 * element->properties.size() : element->row_bytes));
  }
  // The last line needs no end.
  return is_ascii && bytes > 0 ? bytes - 1 : bytes;
}

bool PlainReader::hasLaterRows() const {
  const Element* end = header_->elements.data() + header_->elements.size();
  return std::any_of(vertex_ + 1, end, [](const Element& element) { return element.count > 0; });
}

size_t PlainReader::separateRowBytes() const {
  return reads_in_place_ && vertex_ == header_->elements.data() ? vertex_->row_bytes : 0;
}

void PlainReader::setLinear(bool is_linear) {
  rows_to_inspect_ = 0;
  if (is_linear) fields_.scale_is_log = fields_.opacity_is_logit = false;
}

void PlainReader::decode(uint8_t* rows, Block& block) {
  if (rows_to_inspect_ > 0) {
    value_kind_ = decoder_.detectValueKind(rows, rows_to_inspect_);
    setLinear(value_kind_ == ValueKind::kLinear);
  }
  if (value_kind_ == ValueKind::kLinear && decoder_.hasNegativeScale(rows, block.count))
    value_kind_ = ValueKind::kAmbiguous;
  decoder_.decode(rows, block);
}

void PlainReader::startRun(uint64_t rows) {
  element_ = vertex_;
  row_ = count() - rows;
  filled_ = 0;
}

void PlainReader::readRowsInPlace(Bytes& input, SplatSink& sink) {
  const size_t stride = vertex_->row_bytes;
  Block& block = sink.block();
  while (sink.hasSpace()) {
    block.count =
        static_cast<size_t>(std::min<uint64_t>(std::min(kBlockSplats, input.size() / stride), count() - row_));
    if (block.count == 0 || block.count < rows_to_inspect_) return;
    decode(&window_[input.data() - window_.data()], block);
    sink.commit();
    input = input.subspan(block.count * stride);
    row_ += block.count;
  }
}

void PlainReader::stageRow() {
  float* row = &staged_rows_[staged_ * fields_.sources.size()];
  float error = 0;
  for (size_t field = 0; field < fields_.sources.size(); ++field) {
    if (fields_.sources[field] == nullptr) continue;
    const double value = values_[fields_.sources[field] - vertex_->properties.data()];
    row[field] = static_cast<float>(value);
    if (field < kRotation && fields_.sources[field]->type != Type::kF32 && std::isfinite(row[field])) {
      error = std::max(error, static_cast<float>(std::fabs(value - row[field])));
    }
  }
  position_error_ = std::max(position_error_, error);
  staged_errors_[staged_++] = error;
}

void PlainReader::commitStaged(SplatSink& sink) {
  Block& block = sink.block();
  block.count = std::exchange(staged_, 0);
  decode(reinterpret_cast<uint8_t*>(staged_rows_.data()), block);
  for (size_t i = 0; i < block.count; i += 4) {
    // The exponent rounds down, so this is the logarithm of 4 to 8 times the error.
    const Float4 log_limit = toFloat(exponentOf(staged_errors_.load(i)) + 3) * std::numbers::ln2_v<float>;
    displaced_count_ += std::popcount(laneBits((log_limit > block.logSize(i)) & block.isVisible(i)));
  }
  sink.commit();
}

Status PlainReader::walkRows(Bytes& input, bool is_last, SplatSink& sink) {
  while (row_ < element_->count && sink.hasSpace()) {
    const Result<bool> whole = walker_.walk(*element_, input, is_last, values_.span());
    SPLATPACK_TRY(whole);
    if (!*whole) break;
    ++row_;
    if (element_ != vertex_) continue;
    stageRow();
    if (staged_ == kBlockSplats || row_ == count()) commitStaged(sink);
  }
  return {};
}

Status PlainReader::read(size_t added, bool is_last, SplatSink& sink) {
  Bytes input = window_.span().first(filled_ + added);
  for (; !done(); ++element_, row_ = 0) {
    if (element_->properties.empty()) continue;
    if (element_ == vertex_ && reads_in_place_) {
      readRowsInPlace(input, sink);
    } else {
      SPLATPACK_TRY(walkRows(input, is_last, sink));
    }
    if (row_ < element_->count) break;
  }
  filled_ = input.size();
  std::memmove(window_.data(), input.data(), filled_);
  if (done() || !is_last || !sink.hasSpace()) return {};
  return Problem{code::kTruncated, linePath(element_->line),
                 text({"The file ends after ", row_, " of the ", element_->count, " rows of ", quote(element_->name),
                       ". It may be cut short."})};
}

}  // namespace splatpack::ply
