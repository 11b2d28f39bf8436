#pragma once

#include "core/buffer.hpp"
#include "scene/host.hpp"

namespace splatpack {

/// With the settings of js/codecs.
Task<Buffer<uint8_t>> compressBytes(Codec codec, Bytes bytes);

}  // namespace splatpack
