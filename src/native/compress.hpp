#pragma once

#include "core/buffer.hpp"
#include "scene/host.hpp"

namespace splatpack {

/// Compresses with the same settings as js/codecs.
Task<Buffer<uint8_t>> compressBytes(Codec codec, Bytes bytes);

}  // namespace splatpack
