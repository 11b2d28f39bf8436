#pragma once

#include <optional>
#include <string_view>

namespace splatpack {

/// A decimal number, `inf`, `infinity` or `nan`. Accurate to a few units in the last place of a double, which is far
/// below what f32 keeps. `strtod` works in software quad precision in WASM, and is too slow.
std::optional<double> parseNumber(std::string_view word);

}  // namespace splatpack
