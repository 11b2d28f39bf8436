#pragma once

#include <string_view>

#include "gltf/document.hpp"

namespace splatpack::gltf {

/// What glTF says about a vertex attribute of this name and format.
struct AttributeCheck {
  bool allowed = true;
  /// Whether it holds coordinates, as against counts or identifiers.
  bool continuous = false;
};

/// `quantized` is whether the file declares KHR_mesh_quantization, which allows more formats.
AttributeCheck checkAttributeFormat(std::string_view name, const Accessor& row, bool in_morph_target, bool quantized);

}  // namespace splatpack::gltf
