#include "formats/sog/blind.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "core/simd_math.hpp"
#include "core/unicode.hpp"

namespace splatpack::sog {
namespace {

constexpr size_t kBytesInPixel = sizeof(uint32_t);

struct FieldType {
  std::string_view name;
  size_t bytes;
  ScalarType column;
};

constexpr FieldType kFieldTypes[] = {{"u8", 1, ScalarType::kU8},      {"u16", 2, ScalarType::kU16},
                                     {"u32", 4, ScalarType::kU32},    {"f32", 4, ScalarType::kF32},
                                     {"u24", 3, ScalarType::kU32},    {"f16", 2, ScalarType::kF32},
                                     {"unorm8", 1, ScalarType::kF32}, {"unorm16", 2, ScalarType::kF32}};

const FieldType* findType(std::string_view name) {
  const FieldType* found = std::ranges::find(kFieldTypes, name, &FieldType::name);
  return found == std::end(kFieldTypes) ? nullptr : found;
}

float toFloat(double value) {
  return static_cast<float>(std::isfinite(value) ? std::clamp<double>(value, -FLT_MAX, FLT_MAX) : value);
}

/// Replaces the characters that a PLY property's name may not have.
std::string columnName(std::string name) {
  for (char& c : name) c = c > ' ' && c <= '~' ? c : '_';
  return name;
}

/// Returns whether a PLY uses this property name for one of a splat's own attributes.
bool isReserved(const std::string& lower) {
  constexpr std::string_view kNames[] = {"", "x", "y", "z", "nx", "ny", "nz", "opacity", "opacity_linear", "filter_3d"};
  constexpr std::string_view kFamilies[] = {"f_dc_", "f_rest_", "scale_", "rot_"};
  const std::string_view family = std::string_view(lower).substr(0, lower.find_last_not_of("0123456789") + 1);
  return std::ranges::count(kNames, lower) > 0 || (family != lower && std::ranges::count(kFamilies, family) > 0);
}

std::string shaderName(std::string_view name) {
  std::string identifier;
  for (const char c : name) {
    const bool is_kept = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (is_kept || (!identifier.empty() && identifier.back() != '_')) identifier += is_kept ? c : '_';
  }
  if (identifier.ends_with('_')) identifier.pop_back();
  return identifier;
}

}  // namespace

void BlindReader::open(const BlindLayout& layout, InputInfo& info) {
  constexpr size_t kMaxColumns = 1024;
  for (size_t image = 0; image < layout.size(); ++image) {
    size_t end = 0;
    for (BlindField field : layout[image]) {
      const FieldType* type = findType(field.type);
      const size_t first_byte = std::exchange(end, end + (type ? type->bytes : kBytesInPixel + 1));
      field.name = columnName(std::move(field.name));
      const std::string lower = lowerCase(field.name);
      const bool is_taken = isReserved(lower) || std::ranges::any_of(info.columns, [&](const ExtraColumn& other) {
                              return lowerCase(other.name) == lower;
                            });
      if (end > kBytesInPixel || is_taken || usable_.size() == kMaxColumns) {
        info.unusable_columns.push_back(field.name);
      } else {
        info.columns.push_back({field.name, type->column});
        usable_.push_back({std::move(field), image, first_byte, 0});
      }
    }
  }
}

void BlindReader::carry(std::span<const ExtraColumn> columns) {
  for (Place& place : usable_) {
    place.column = std::ranges::find(columns, place.field.name, &ExtraColumn::name) - columns.begin();
    if (place.column < columns.size()) carried_.push_back(place);
  }
}

Status BlindReader::fill(Batch& batch, const std::function<Status(size_t, size_t, MutableBytes)>& read) {
  uint32_t pixels[kBlockSplats];
  for (EditBlock& block : batch.blocks()) {
    for (const auto& [field, image, first_byte, column] : carried_) {
      SPLATPACK_TRY(read(image, splats_done_ * kBytesInPixel, asBytes(std::span(pixels, block.count))));
      const uint32_t top = UINT32_MAX >> 8 * (kBytesInPixel - findType(field.type)->bytes);
      const bool is_unorm = field.type.starts_with("unorm");
      const bool is_half = field.type == "f16";
      const bool is_float = field.type == "f32";
      for (size_t i = 0; i < block.count; ++i) {
        const uint32_t code = pixels[i] >> 8 * first_byte & top;
        double& value = block.extraRow(i)[column] = code;
        if (is_unorm) value = toFloat(field.range[0] + value / top * (field.range[1] - field.range[0]));
        if (is_half) value = fromHalf(Int4(static_cast<int32_t>(code))).lane<0>();
        if (is_float) value = std::bit_cast<float>(code);
      }
    }
    splats_done_ += block.count;
  }
  return {};
}

BlindWriter::BlindWriter(std::span<const ExtraColumn> columns) {
  std::vector<std::string> taken{""};
  for (size_t column = 0; column < columns.size(); ++column) {
    const auto& [name, own_type] = columns[column];
    if (std::ranges::count(taken, shaderName(name)) > 0) {
      clashing_.push_back(name);
      continue;
    }
    taken.push_back(shaderName(name));
    const bool is_unsigned =
        own_type == ScalarType::kU8 || own_type == ScalarType::kU16 || own_type == ScalarType::kU32;
    const ScalarType type = is_unsigned ? own_type : ScalarType::kF32;
    // Some browsers lose precision if the alpha byte holds data, so only a four-byte field uses that byte.
    auto image =
        std::ranges::find_if(images_, [&](const Image& one) { return one.used_bytes + sizeOf(type) < kBytesInPixel; });
    if (image == images_.end()) image = images_.emplace(images_.end());
    image->fields.push_back({name, type, column, std::exchange(image->used_bytes, image->used_bytes + sizeOf(type))});
  }
}

std::vector<std::string> BlindWriter::rounded() const {
  std::vector<std::string> names;
  for (const Image& image : images_) {
    for (const Field& field : image.fields) {
      if (field.is_rounded) names.push_back(field.name);
    }
  }
  return names;
}

void BlindWriter::add(Batch& batch) {
  for (Image& image : images_) {
    for (const EditBlock& block : batch.blocks()) {
      for (size_t i = 0; i < block.count; ++i) {
        uint32_t& pixel = image.pixels.emplace_back(image.used_bytes < kBytesInPixel ? 0xFF000000 : 0);
        for (Field& field : image.fields) {
          const double value = block.extraRow(i)[field.column];
          const bool is_float = field.type == ScalarType::kF32;
          // An ASCII PLY may have any number in a column of integers.
          const double top = UINT32_MAX >> 8 * (kBytesInPixel - sizeOf(field.type));
          const double stored = is_float ? toFloat(value) : value > 0 ? std::floor(std::min(value, top)) : 0;
          field.is_rounded |= stored != value && !std::isnan(stored);
          pixel |= is_float ? std::bit_cast<uint32_t>(toFloat(value))
                            : static_cast<uint32_t>(stored) << 8 * field.first_byte;
        }
      }
    }
  }
}

void BlindWriter::draw(size_t image, std::span<const uint32_t> ids, uint32_t* pixels) const {
  for (const uint32_t id : ids) *pixels++ = images_[image].pixels[id];
}

JsonText BlindWriter::describe() const {
  std::vector<JsonObject> images;
  for (const Image& image : images_) {
    std::vector<JsonObject> fields;
    for (const Field& field : image.fields) {
      const std::string type(std::ranges::find(kFieldTypes, field.type, &FieldType::column)->name);
      fields.push_back(JsonObject().add("name", field.name).add("type", type));
    }
    images.push_back(JsonObject()
                         .add("files", JsonText::arrayOfOne(fileName(images.size())))
                         .add("fields", JsonText::array(fields)));
  }
  return JsonText::array(images);
}

}  // namespace splatpack::sog
