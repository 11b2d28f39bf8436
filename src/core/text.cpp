#include "core/text.hpp"

namespace splatpack {

std::string text(std::initializer_list<TextPiece> pieces) {
  std::string joined;
  for (const TextPiece& piece : pieces) {
    if (!piece.is_number) {
      joined += piece.string;
      continue;
    }
    char digits[21];
    size_t first = sizeof digits;
    uint64_t rest = piece.magnitude;
    do {
      digits[--first] = static_cast<char>('0' + rest % 10);
      rest /= 10;
    } while (rest != 0);
    if (piece.negative) digits[--first] = '-';
    joined.append(digits + first, sizeof digits - first);
  }
  return joined;
}

std::string quote(std::string_view untrusted) {
  constexpr size_t kLongest = 80;
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string result = "\"";
  for (const char character : untrusted.substr(0, kLongest)) {
    const auto byte = static_cast<uint8_t>(character);
    if (byte >= ' ' && byte <= '~') {
      result += character;
    } else {
      result += "\\x";
      result += kHex[byte >> 4];
      result += kHex[byte & 15];
    }
  }
  result += untrusted.size() > kLongest ? "...\"" : "\"";
  return result;
}

}  // namespace splatpack
