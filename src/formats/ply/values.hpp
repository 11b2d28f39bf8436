#pragma once

#include <optional>
#include <string_view>

#include "formats/ply/header.hpp"

namespace splatpack::ply {

/// One value of a binary body. Eight bytes must be there to read, whatever its type.
double readBinaryValue(const uint8_t* bytes, Type type, Encoding encoding);

/// One value of an ASCII body: a decimal number, `inf`, `infinity` or `nan`. Accurate to a few units in the last place
/// of a double, which is far below what f32 keeps. `strtod` works in software quad precision in WASM, and is too slow.
std::optional<double> parseAsciiValue(std::string_view word);

}  // namespace splatpack::ply
