#pragma once

#include <string>

// Numbers as decimal text. `std::to_chars` would add over 100 KB of tables to a module, and `printf` follows the
// locale.
namespace splatpack {

/// A finite number with up to `digits` significant digits, 15 at most, spelt as JavaScript would.
std::string toDecimal(double value, int digits);

/// A short decimal that reads back as the same float.
std::string toDecimal(float value);

}  // namespace splatpack
