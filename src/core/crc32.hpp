#pragma once

#include "core/bytes.hpp"

namespace splatpack {

/// The checksum of ZIP and PNG. `before` is that of any bytes that precede these.
uint32_t crc32Of(Bytes bytes, uint32_t before = 0);

}  // namespace splatpack
