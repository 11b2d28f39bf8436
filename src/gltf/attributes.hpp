#pragma once

#include <string_view>

#include "gltf/document.hpp"

namespace splatpack::gltf {

/// The result of checking a vertex attribute's name and format against glTF's rules.
struct AttributeCheck {
  bool allowed = true;
  /// Whether the attribute holds coordinates, and not counts or identifiers.
  bool continuous = false;
};

/// `quantized` is whether the file declares KHR_mesh_quantization, which allows more formats.
AttributeCheck checkAttributeFormat(std::string_view name, const Accessor& row, bool in_morph_target, bool quantized);

}  // namespace splatpack::gltf
