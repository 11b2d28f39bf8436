#pragma once

#include "formats/ply/header.hpp"

namespace splatpack::ply {

/// One value of a binary body. Eight bytes must be there to read, whatever its type.
double readBinaryValue(const uint8_t* bytes, Type type, Encoding encoding);

}  // namespace splatpack::ply
