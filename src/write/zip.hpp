#pragma once

#include "scene/context.hpp"

namespace splatpack {

/// The pieces of a ZIP archive of under 4 GiB, with a file of each blob. The files are compressed already, so they are
/// stored. Its bytes do not depend on the time.
Task<Blobs> zipFiles(Context& context, std::span<const std::string> names, Blobs files);

}  // namespace splatpack
