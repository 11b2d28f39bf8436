#pragma once

#include "ops/store_operation.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// Drops the splats that hang in the air and the haze round an object, and warns of how many. The others keep their
/// order and their bits.
std::unique_ptr<StoreOperation> makeDropFloaters(Context& context, const step::DropFloaters& step,
                                                 std::string_view axes);

}  // namespace splatpack
