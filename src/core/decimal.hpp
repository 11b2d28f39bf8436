#pragma once

#include <string>

// Numbers as decimal text. `std::to_chars` would add over 100 KB of tables to a module, and `printf` follows the
// locale.
namespace splatpack {

/// Formats a finite number as JavaScript would, with up to `digits` significant digits. `digits` is at most 15.
std::string toDecimal(double value, int digits);

/// A short decimal that reads back as the same float.
std::string toDecimal(float value);

}  // namespace splatpack
