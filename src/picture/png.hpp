#pragma once

#include "raster/picture.hpp"
#include "scene/context.hpp"

namespace splatpack::picture {

/// The pieces of a PNG file.
Task<Blobs> encodePng(Context& context, const raster::Picture& picture);

}  // namespace splatpack::picture
