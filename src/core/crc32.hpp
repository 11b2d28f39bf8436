#pragma once

#include "core/bytes.hpp"

namespace splatpack {

/// Computes the CRC-32 that ZIP and PNG use. `before` is the CRC of any preceding bytes.
uint32_t crc32Of(Bytes bytes, uint32_t before = 0);

}  // namespace splatpack
