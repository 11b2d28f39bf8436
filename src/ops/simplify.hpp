#pragma once

#include "ops/store_operation.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// Cuts a scene into cells, plans each cell's merges, and performs the cheapest merges over all cells. A scene that is
/// already small enough is unchanged. A merged splat takes the extra columns of its heaviest member. Without
/// `progress`, it adds a part of its own to the job's.
std::unique_ptr<StoreOperation> makeSimplify(Context& context, const step::Simplify& step, std::string_view axes,
                                             bool antialiased, std::optional<Progress> progress = {});

}  // namespace splatpack
