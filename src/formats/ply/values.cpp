#include "formats/ply/values.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/simd_math.hpp"

namespace splatpack::ply {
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
    if (equalsIgnoringCase(word, "inf") || equalsIgnoringCase(word, "infinity")) return kInfinity;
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

double readBinaryValue(const uint8_t* bytes, Type type, Encoding encoding) {
  // Every window has slack for this load. The casts below drop the bytes of the values that follow.
  auto bits = load<uint64_t>(bytes);
  if (encoding == Encoding::kBigEndian) bits = __builtin_bswap64(bits) >> (64 - 8 * sizeOf(type));
  switch (type) {
    case Type::kI8:
      return static_cast<int8_t>(bits);
    case Type::kU8:
      return static_cast<uint8_t>(bits);
    case Type::kI16:
      return static_cast<int16_t>(bits);
    case Type::kU16:
      return static_cast<uint16_t>(bits);
    case Type::kI32:
      return static_cast<int32_t>(bits);
    case Type::kU32:
      return static_cast<uint32_t>(bits);
    case Type::kI64:
      return static_cast<double>(static_cast<int64_t>(bits));
    case Type::kF16:
      return fromHalf(static_cast<int32_t>(bits)).lane<0>();
    case Type::kF32:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Type::kF64:
      return std::bit_cast<double>(bits);
    default:
      return static_cast<double>(bits);
  }
}

std::optional<double> parseAsciiValue(std::string_view word) {
  const bool negative = takeSign(word);
  const std::optional<double> magnitude = parseMagnitude(word);
  return magnitude && negative ? -*magnitude : magnitude;
}

}  // namespace splatpack::ply
