#pragma once

#include "ops/store_operation.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// Drops the splats that hang in the air and the haze around an object, and warns with their count. The other splats
/// keep their order and their exact values.
std::unique_ptr<StoreOperation> makeDropFloaters(Context& context, const step::DropFloaters& step,
                                                 std::string_view axes);

}  // namespace splatpack
