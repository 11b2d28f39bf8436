#pragma once

#include "gltf/document.hpp"
#include "gltf/json.hpp"

// The steps of parseDocument, in the order that they run. Each relies on the tables of those before it.
namespace splatpack::gltf {

void readAccessor(const Json& json, Document& document);

/// Checks meshes, nodes, scenes, skins and animations, and notes what they use each accessor for.
Status checkConsumers(const Json& root, Document& document);

}  // namespace splatpack::gltf
