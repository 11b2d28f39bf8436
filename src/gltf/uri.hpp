#pragma once

#include <optional>
#include <string_view>

#include "core/bytes.hpp"

namespace splatpack::gltf {

/// The value of a hexadecimal digit, or -1.
int hexDigit(char character);

/// Leaves out the spaces and control characters at both ends, as the specification recommends for a URI.
std::string_view trim(std::string_view uri);

/// Whether `uri` has the scheme "data", in either case.
bool isDataUri(std::string_view uri);

/// Decodes an RFC 2397 URI into `out`, and gives the length; nothing if it is malformed or longer than `out`.
std::optional<size_t> decodeDataUri(std::string_view uri, MutableBytes out);

}  // namespace splatpack::gltf
