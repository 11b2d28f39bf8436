#pragma once

#include "ops/store_operation.hpp"
#include "scene/scene.hpp"

namespace splatpack {

/// Changes the sizes and opacities of an antialiased scene in these axes, so that it gives the same pictures when it is
/// drawn without antialiasing. Where no such change is found, the splats stay as they are and `loss` is refused.
std::unique_ptr<StoreOperation> makeRemoveAntialiasing(Scene& scene, std::string_view axes, Error loss);

}  // namespace splatpack
