#include "formats/ply/fields.hpp"

#include "core/text.hpp"
#include "splat/block.hpp"

namespace splatpack::ply {
namespace {

/// In the order of Field. A file stores w first; a block, last.
constexpr const char* kNames[kFirstSh] = {"x",      "y",      "z",       "rot_1",   "rot_2",
                                          "rot_3",  "rot_0",  "scale_0", "scale_1", "scale_2",
                                          "f_dc_0", "f_dc_1", "f_dc_2",  "opacity", "filter_3d"};
constexpr const char* kPointColors[][3] = {
    {"red", "green", "blue"}, {"diffuse_red", "diffuse_green", "diffuse_blue"}, {"r", "g", "b"}};

/// What brings a colour or alpha of this type to 0..1. Tools that write colours as `int` mean bytes.
float unitScale(Type type) {
  if (type == Type::kF16 || type == Type::kF32 || type == Type::kF64) return 1;
  return type == Type::kU16 ? 1.0F / 65535 : 1.0F / 255;
}

void findColor(const Element& vertex, Fields& fields) {
  const Property** color = &fields.sources[kColor];
  if (color[0] != nullptr || color[1] != nullptr || color[2] != nullptr) {
    fields.color_scale = kShC0;
    fields.color_offset = 0.5F;
    return;
  }
  for (const auto& names : kPointColors) {
    if (vertex.find(names[0]) == nullptr) continue;
    for (size_t channel = 0; channel < 3; ++channel) color[channel] = vertex.find(names[channel]);
    fields.color_scale = unitScale(color[0]->type);
    return;
  }
}

void findOpacity(const Element& vertex, Fields& fields) {
  const Property*& opacity = fields.sources[kOpacity];
  if (const Property* linear = vertex.find("opacity_linear")) {
    opacity = linear;
  } else if (opacity != nullptr) {
    fields.opacity_is_logit = true;
  } else if (const Property* alpha = vertex.find("alpha")) {
    opacity = alpha;
    fields.opacity_scale = unitScale(alpha->type);
  }
}

bool isRequired(int field, const Fields& fields) {
  if (field < kRotation) return true;
  if (field == kScale + 2 || field == kFilter) return false;
  const bool is_color = field >= kColor && field < kOpacity;
  const auto& from = fields.sources;
  const bool has_color = from[kColor] != nullptr || from[kColor + 1] != nullptr || from[kColor + 2] != nullptr;
  return !fields.is_point_cloud || (is_color && has_color);
}

Status checkUsable(const Element& vertex, const Property& property) {
  const char* fault = property.length_type != Type::kNone ? "is a list, not one number" : nullptr;
  for (const Property& other : vertex.properties) {
    if (&other != &property && other.name == property.name) fault = "is declared twice";
  }
  if (fault == nullptr) return {};
  return Problem{code::kInvalidHeader, linePath(property.line),
                 text({"The property ", quote(property.name), " ", fault, "."})};
}

}  // namespace

Problem missingProperty(const Element& element, std::string_view name) {
  return {code::kMissingProperty, linePath(element.line),
          text({"The PLY element ", quote(element.name), " lacks the property ", quote(name), "."})};
}

Result<std::vector<const Property*>> findShProperties(const Element& element) {
  size_t count = 0;
  for (const Property& property : element.properties) count += property.name.starts_with("f_rest_") ? 1 : 0;
  if (shDegreeOf(count) < 0) {
    return Problem{code::kInvalidHeader, linePath(element.line),
                   text({"The PLY has ", count, " f_rest properties, which is no SH degree up to ", kMaxShDegree,
                         ": degrees 1, 2 and 3 have 9, 24 and 45."})};
  }
  std::vector<const Property*> found(count);
  for (size_t i = 0; i < count; ++i) {
    const std::string name = text({"f_rest_", i});
    found[i] = element.find(name);
    if (found[i] == nullptr) return missingProperty(element, name);
  }
  return found;
}

Result<Fields> findFields(const Element& vertex) {
  const auto sh = findShProperties(vertex);
  SPLATPACK_TRY(sh);
  Fields fields;
  fields.sh_degree = shDegreeOf(sh->size());
  fields.sources = std::vector<const Property*>(kFirstSh + sh->size());
  fields.is_point_cloud = true;
  for (int field = 0; field < static_cast<int>(fields.sources.size()); ++field) {
    fields.sources[field] = field < kFirstSh ? vertex.find(kNames[field]) : (*sh)[field - kFirstSh];
    if (field >= kRotation && field < kColor && fields.sources[field] != nullptr) fields.is_point_cloud = false;
  }
  findColor(vertex, fields);
  findOpacity(vertex, fields);

  for (int field = 0; field < static_cast<int>(fields.sources.size()); ++field) {
    if (const Property* source = fields.sources[field]) {
      SPLATPACK_TRY(checkUsable(vertex, *source));
    } else if (isRequired(field, fields)) {
      const bool is_point_color = field > kColor && field < kOpacity && fields.color_offset == 0;
      return missingProperty(vertex, is_point_color ? kPointColors[0][field - kColor] : kNames[field]);
    }
  }
  return fields;
}

}  // namespace splatpack::ply
