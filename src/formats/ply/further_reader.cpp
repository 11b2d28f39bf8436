#include "formats/ply/further_reader.hpp"

#include <algorithm>

#include "formats/ply/compressed_reader.hpp"
#include "formats/ply/fields.hpp"
#include "formats/ply/values.hpp"

namespace splatpack::ply {
namespace {

/// Nearly every file has normals of zero, and a look at all of them would slow nearly every conversion.
constexpr uint64_t kRowsSearchedForNormals = 256;

bool isNormal(const Property& property) {
  return property.length_type == Type::kNone &&
         (property.name == "nx" || property.name == "ny" || property.name == "nz");
}

}  // namespace

Status FurtherReader::open(std::string_view header) {
  Result<Header> parsed = parseHeader(header);
  SPLATPACK_TRY(parsed);
  header_ = std::move(*parsed);
  vertex_ = header_.find("vertex");
  if (vertex_ == nullptr) return {};
  if (isCompressed(header_)) {
    for (const Property& property : vertex_->properties) {
      if (!property.name.starts_with("packed_")) unread_.push_back(&property);
    }
    return {};
  }

  const Result<Fields> fields = findFields(*vertex_);
  SPLATPACK_TRY(fields);
  has_logits_ = fields->opacity_is_logit;
  for (const Property& property : vertex_->properties) {
    if (std::ranges::find(fields->sources, &property) != fields->sources.end()) continue;
    (isNormal(property) ? normals_ : unread_).push_back(&property);
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    position_[axis] = fields->sources[kPosition + axis];
    is_wide_ = is_wide_ || (position_[axis]->type != Type::kF32 && sizeOf(position_[axis]->type) >= sizeof(float));
  }
  walker_ = RowWalker(header_);
  element_ = header_.elements.data();
  for (const Element& element : header_.elements) values_.resize(std::max(values_.size(), element.properties.size()));
  return {};
}

bool FurtherReader::wantsBytes() const {
  if (element_ == nullptr || (!keepsRows() && normals_.empty())) return false;
  const uint64_t rows = keepsRows() ? vertex_->count : std::min(vertex_->count, kRowsSearchedForNormals);
  return element_ != vertex_ || row_ < rows;
}

uint8_t* FurtherReader::room(size_t bytes) {
  pending_.resize(pending_.size() + bytes);
  return pending_.data() + pending_.size() - bytes;
}

template <typename ValueOf>
void FurtherReader::keepRow(const ValueOf& value_of) {
  if (row_ < kRowsSearchedForNormals) {
    for (const Property* normal : normals_) has_normals_ = has_normals_ || value_of(*normal) != 0;
  }
  if (is_wide_) {
    for (const Property* coordinate : position_) waiting_.push_back(value_of(*coordinate));
  }
  for (const Carried& carried : carried_) waiting_.push_back(value_of(*carried.property));
}

bool FurtherReader::readRow(Bytes& input, bool is_last) {
  if (element_ == vertex_ && header_.encoding != Encoding::kAscii && !vertex_->has_lists) {
    if (input.size() < vertex_->row_bytes) return false;
    keepRow([&](const Property& one) { return readBinaryValue(&input[one.offset], one.type, header_.encoding); });
    input = input.subspan(vertex_->row_bytes);
    return true;
  }
  const Result<bool> whole = walker_.walk(*element_, input, is_last, values_);
  if (!whole) element_ = nullptr;
  if (!whole || !*whole) return false;
  if (element_ == vertex_) {
    keepRow([&](const Property& one) {
      const double value = values_[&one - vertex_->properties.data()];
      return one.type == Type::kF32 ? static_cast<float>(value) : value;
    });
  }
  return true;
}

void FurtherReader::read(bool is_last) {
  // `readBinaryValue` loads eight bytes, whatever the type.
  const size_t size = pending_.size();
  pending_.resize(size + sizeof(uint64_t));
  Bytes input(pending_.data(), size);
  while (wantsBytes()) {
    if (row_ == element_->count || element_->properties.empty()) {
      ++element_;
      row_ = 0;
    } else if (readRow(input, is_last)) {
      ++row_;
    } else {
      break;
    }
  }
  pending_.resize(size);
  pending_.erase(pending_.begin(), pending_.end() - static_cast<ptrdiff_t>(input.size()));
}

Status FurtherReader::fill(EditBlock& block) {
  if (!keepsRows()) return {};
  if (waiting_.size() < block.count * ((is_wide_ ? 3 : 0) + carried_.size())) {
    return Problem{code::kInvalidData, "", "The further columns of the PLY end before its splats do."};
  }
  auto next = waiting_.begin();
  for (size_t splat = 0; splat < block.count; ++splat) {
    for (size_t axis = 0; is_wide_ && axis < 3; ++axis, ++next) {
      // An invalid splat has been put at the origin, and stays there.
      const float rounded = block.position[axis][splat];
      block.exact_position[axis][splat] = static_cast<float>(*next) == rounded ? *next : rounded;
    }
    for (const Carried& carried : carried_) block.furtherRow(splat)[carried.column] = *next++;
  }
  waiting_.erase(waiting_.begin(), next);
  block.has_exact_position = block.is_wide = is_wide_;
  return {};
}

}  // namespace splatpack::ply
