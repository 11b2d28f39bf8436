#include "formats/ply/extra_columns.hpp"

#include <algorithm>
#include <set>

#include "core/unicode.hpp"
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

/// The name that a line declares after `skipped` words, in its own letter case and with nothing that would break a
/// header. The parser has names only in lower case.
std::string declaredName(std::string_view line, size_t skipped) {
  for (size_t word = 0; word < skipped; ++word) {
    line = trim(line);
    line.remove_prefix(std::min(line.size(), line.find_first_of(" \t")));
  }
  std::string name;
  bool follows_space = false;
  for (const char32_t c : decodeUtf8(trim(line))) {
    const bool is_space = c == ' ' || c == '\t';
    if (!is_space || !follows_space) name += c > ' ' && c <= '~' ? static_cast<char>(c) : '_';
    follows_space = is_space;
  }
  return name;
}

}  // namespace

void ExtraColumnReader::listColumns(std::string_view header, std::span<const Property* const> unread, InputInfo& info) {
  // Each takes 8 bytes in every row of every window.
  constexpr size_t kMaxColumns = 1024;
  std::vector<std::string_view> lines;
  while (!header.empty()) lines.push_back(takeLine(header));
  const bool is_compressed = isCompressed(header_);
  std::set<std::string> taken{"nx", "ny", "nz"};
  for (const Property* property : unread) {
    // It is unread only where opacity_linear says the same.
    if (property->name == "opacity") continue;
    const bool is_list = property->length_type != Type::kNone;
    const std::string name = declaredName(lines[property->line - 1], is_list ? 4 : 2);
    if (taken.insert(lowerCase(name)).second && !is_list && !is_compressed && usable_.size() < kMaxColumns) {
      usable_.emplace_back(name, property);
      info.columns.push_back({name, property->type});
    } else {
      info.unusable_columns.push_back(name);
    }
  }
  for (const Element& element : header_.elements) {
    const bool has_splats =
        element.name == "vertex" || (is_compressed && (element.name == "chunk" || element.name == "sh"));
    if (element.count > 0 && !has_splats) info.other_elements.push_back(element.name);
  }
}

void ExtraColumnReader::carry(std::span<const ExtraColumn> columns) {
  for (const auto& [name, property] : usable_) {
    const size_t column = std::ranges::find(columns, name, &ExtraColumn::name) - columns.begin();
    if (column < columns.size()) carried_.push_back({property, column});
  }
}

Status ExtraColumnReader::open(std::string_view header, Header parsed, InputInfo& info) {
  header_ = std::move(parsed);
  vertex_ = header_.find("vertex");
  if (vertex_ == nullptr) return {};
  std::vector<const Property*> unread;
  if (isCompressed(header_)) {
    for (const Property& property : vertex_->properties) {
      if (!property.name.starts_with("packed_")) unread.push_back(&property);
    }
    listColumns(header, unread, info);
    return {};
  }

  const Result<Fields> fields = findFields(*vertex_);
  SPLATPACK_TRY(fields);
  info.has_only_logits = fields->opacity_is_logit;
  info.has_linear_opacity = vertex_->find("opacity_linear") != nullptr;
  info.has_two_scales = !fields->is_point_cloud && fields->sources[kScale + 2] == nullptr;
  for (const Property& property : vertex_->properties) {
    if (std::ranges::find(fields->sources, &property) != fields->sources.end()) continue;
    (isNormal(property) ? normals_ : unread).push_back(&property);
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    position_[axis] = fields->sources[kPosition + axis];
    has_double_positions_ = has_double_positions_ ||
                            (position_[axis]->type != Type::kF32 && sizeOf(position_[axis]->type) >= sizeof(float));
  }
  listColumns(header, unread, info);
  info.has_double_positions = has_double_positions_;
  walker_ = RowWalker(header_);
  element_ = header_.elements.data();
  for (const Element& element : header_.elements) values_.resize(std::max(values_.size(), element.properties.size()));
  return {};
}

bool ExtraColumnReader::wantsBytes() const {
  if (element_ == nullptr || (!keepsRows() && normals_.empty())) return false;
  const uint64_t rows = keepsRows() ? vertex_->count : std::min(vertex_->count, kRowsSearchedForNormals);
  return element_ != vertex_ || row_ < rows;
}

uint8_t* ExtraColumnReader::appendInput(size_t bytes) {
  pending_.resize(pending_.size() + bytes);
  return pending_.data() + pending_.size() - bytes;
}

template <typename ValueOf>
void ExtraColumnReader::keepRow(const ValueOf& value_of) {
  if (row_ < kRowsSearchedForNormals) {
    for (const Property* normal : normals_) has_normals_ = has_normals_ || value_of(*normal) != 0;
  }
  if (has_double_positions_) {
    for (const Property* coordinate : position_) waiting_.push_back(value_of(*coordinate));
  }
  for (const Carried& carried : carried_) waiting_.push_back(value_of(*carried.property));
}

bool ExtraColumnReader::readRow(Bytes& input, bool is_last) {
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

void ExtraColumnReader::read(bool is_last) {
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

Status ExtraColumnReader::fill(Batch& batch) {
  for (size_t i = 0; keepsRows() && i < batch.blocks().size(); ++i) SPLATPACK_TRY(fill(batch.blocks()[i]));
  return {};
}

Status ExtraColumnReader::fill(EditBlock& block) {
  if (waiting_.size() < block.count * ((has_double_positions_ ? 3 : 0) + carried_.size())) {
    return Problem{code::kInvalidData, "", "The extra columns of the PLY end before its splats do."};
  }
  auto next = waiting_.begin();
  for (size_t splat = 0; splat < block.count; ++splat) {
    for (size_t axis = 0; has_double_positions_ && axis < 3; ++axis, ++next) {
      // An invalid splat has been put at the origin, and stays there.
      const float rounded = block.position[axis][splat];
      block.exact_position[axis][splat] = static_cast<float>(*next) == rounded ? *next : rounded;
    }
    for (const Carried& carried : carried_) block.extraRow(splat)[carried.column] = *next++;
  }
  waiting_.erase(waiting_.begin(), next);
  block.has_exact_position = block.has_double_positions = has_double_positions_;
  return {};
}

}  // namespace splatpack::ply
