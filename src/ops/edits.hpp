#pragma once

#include "scene/source.hpp"
#include "splatpack/steps.hpp"

namespace splatpack {

/// A source after some steps, none of which needs the whole scene, and then in the axes `to`. Its first `skip` splats
/// are left out before that. It refuses a step that does not suit the source.
Expected<SourcePtr> edited(SourcePtr source, std::span<const Step> steps, const std::string& to,
                           const BatchFormat& format, uint64_t skip = 0);

}  // namespace splatpack
