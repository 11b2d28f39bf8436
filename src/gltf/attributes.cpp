#include "gltf/attributes.hpp"

#include "accessor/component.hpp"
#include "gltf/small_code.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::gltf {
namespace {

// Sets of component formats: bit (componentType - 5120), moved up by eight if normalised.
constexpr uint16_t kSigned = 0b0101;
constexpr uint16_t kUnsigned = 0b1010;
constexpr uint16_t kF32 = 1 << 6;
constexpr uint16_t kSnorm = kSigned << 8;
constexpr uint16_t kUnorm = kUnsigned << 8;
constexpr uint16_t kAnyInteger = kSigned | kUnsigned | kSnorm | kUnorm;

/// From the tables in "Meshes" and "Morph Targets" of the specification, and in KHR_mesh_quantization.
struct AttributeRule {
  std::string_view prefix;
  struct Formats {
    uint8_t min_rows;
    uint8_t max_rows;
    uint16_t core;
    uint16_t quantized;
  } base, target;
};

constexpr AttributeRule kRules[] = {
    {"POSITION", {3, 3, kF32, kAnyInteger}, {3, 3, kF32, kSigned | kSnorm}},
    {"NORMAL", {3, 3, kF32, kSnorm}, {3, 3, kF32, kSnorm}},
    {"TANGENT", {4, 4, kF32, kSnorm}, {3, 3, kF32, kSnorm}},
    {"TEXCOORD_", {2, 2, kF32 | kUnorm, kAnyInteger}, {2, 2, kF32 | kUnorm | kSnorm, kSigned}},
    {"COLOR_", {3, 4, kF32 | kUnorm, 0}, {3, 4, kF32 | kUnorm | kSnorm, 0}},
    {"WEIGHTS_", {4, 4, kF32 | kUnorm, 0}, {}},
    {"JOINTS_", {4, 4, kUnsigned, 0}, {}},
};

}  // namespace

AttributeCheck checkAttributeFormat(std::string_view name, const Accessor& row, bool in_morph_target, bool quantized) {
  const int format = 1 << (row.component_type - accessor::kInt8 + 8 * row.normalized);
  for (const AttributeRule& rule : kRules) {
    if (!name.starts_with(rule.prefix)) continue;
    const AttributeRule::Formats& formats = in_morph_target ? rule.target : rule.base;
    const bool shaped = row.columns == 1 && row.rows >= formats.min_rows && row.rows <= formats.max_rows;
    return {shaped && (format & (formats.core | (quantized ? formats.quantized : 0))) != 0,
            (rule.base.core & kF32) != 0};
  }
  return {row.component_type != accessor::kUint32, name.starts_with("KHR_gaussian_splatting:")};
}

}  // namespace splatpack::gltf

SPLATPACK_SMALL_CODE_END
