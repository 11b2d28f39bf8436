#include "core/parse_number.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace splatpack {
namespace {

bool isDigit(char character) { return character >= '0' && character <= '9'; }

bool equalsIgnoringCase(std::string_view word, std::string_view lower) {
  return std::ranges::equal(word, lower, [](char a, char b) { return (a | 0x20) == b; });
}

/// Removes a leading sign, and says whether it was a minus.
bool takeSign(std::string_view& word) {
  const bool negative = word.starts_with('-');
  if (negative || word.starts_with('+')) word.remove_prefix(1);
  return negative;
}

double timesPowerOfTen(double value, int exponent) {
  if (value == 0) return 0;
  // Powers up to 10²² are exact, so an ordinary number is rounded only once.
  double power = 1;
  double square = 10;
  for (int rest = exponent < 0 ? -exponent : exponent; rest != 0; rest /= 2, square *= square) {
    if (rest % 2 != 0) power *= square;
  }
  return exponent < 0 ? value / power : value * power;
}

std::optional<double> parseMagnitude(std::string_view word) {
  uint64_t digits = 0;
  int exponent = 0;
  bool has_digit = false;
  bool has_point = false;
  size_t at = 0;
  for (; at < word.size() && (isDigit(word[at]) || (word[at] == '.' && !has_point)); ++at) {
    if (word[at] == '.') {
      has_point = true;
      continue;
    }
    has_digit = true;
    const bool fits = digits < UINT64_MAX / 100;
    if (fits) digits = digits * 10 + (word[at] - '0');
    exponent += (fits ? 0 : 1) - (has_point ? 1 : 0);
  }
  if (!has_digit) {
    if (equalsIgnoringCase(word, "inf") || equalsIgnoringCase(word, "infinity"))
      return std::numeric_limits<double>::infinity();
    // Microsoft's C library prints "-nan(ind)".
    return equalsIgnoringCase(word.substr(0, word.find('(')), "nan") ? std::optional(__builtin_nan("")) : std::nullopt;
  }
  if (at < word.size()) {
    if ((word[at] | 0x20) != 'e') return std::nullopt;
    word.remove_prefix(at + 1);
    const bool negative = takeSign(word);
    if (word.empty() || !std::ranges::all_of(word, isDigit)) return std::nullopt;
    int written = 0;
    for (const char digit : word) written = std::min(written * 10 + (digit - '0'), 100'000);
    exponent += negative ? -written : written;
  }
  return timesPowerOfTen(static_cast<double>(digits), exponent);
}

}  // namespace

std::optional<double> parseNumber(std::string_view word) {
  const bool negative = takeSign(word);
  const std::optional<double> magnitude = parseMagnitude(word);
  return magnitude && negative ? -*magnitude : magnitude;
}

}  // namespace splatpack
