#pragma once

#include "raster/picture.hpp"
#include "scene/context.hpp"

namespace splatpack::picture {

/// Encodes a picture as a PNG file, in pieces.
Task<Blobs> encodePng(Context& context, const raster::Picture& picture);

}  // namespace splatpack::picture
