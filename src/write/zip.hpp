#pragma once

#include "scene/context.hpp"

namespace splatpack {

/// Gives the pieces of a ZIP archive of under 4 GiB, with a file for each blob. Its bytes do not depend on the time.
/// Images are compressed already, so they are stored. JSON files are deflated if `deflates_json` is set.
Task<Blobs> zipFiles(Context& context, std::span<const std::string> names, Blobs files, bool deflates_json);

}  // namespace splatpack
