#include "core/unicode.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/text.hpp"

namespace splatpack {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

bool isBidiControl(char32_t c) {
  return c == 0x61C || c == 0x200E || c == 0x200F || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::u32string decodeUtf8(std::string_view bytes) {
  constexpr char32_t kMinOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  std::u32string characters;
  for (size_t at = 0; at < bytes.size();) {
    const auto first = static_cast<uint8_t>(bytes[at]);
    const size_t length = std::countl_one(first);
    char32_t c = first & 0x7F >> length;
    bool is_valid = length == 0 || (length >= 2 && length <= 4 && length <= bytes.size() - at);
    for (size_t i = 1; is_valid && i < length; ++i) {
      const auto next = static_cast<uint8_t>(bytes[at + i]);
      is_valid = next >> 6 == 2;
      c = c << 6 | (next & 0x3F);
    }
    is_valid = is_valid && c >= kMinOfLength[length] && c <= 0x10FFFF && (c < 0xD800 || c > 0xDFFF);
    characters += is_valid ? c : kReplacement;
    at += is_valid ? std::max<size_t>(length, 1) : 1;
  }
  return characters;
}

std::string encodeUtf8(std::u32string_view text) {
  std::string bytes;
  for (const char32_t c : text) {
    const int following = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    bytes += static_cast<char>(following == 0 ? c : 0xFF80 >> following | c >> 6 * following);
    for (int i = following; i-- > 0;) bytes += static_cast<char>(0x80 | (c >> 6 * i & 0x3F));
  }
  return bytes;
}

std::string escapeCodeUnit(char16_t unit) {
  std::string escape = "\\u";
  for (int shift = 12; shift >= 0; shift -= 4) escape += "0123456789abcdef"[unit >> shift & 15];
  return escape;
}

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string printable(std::string_view untrusted) {
  std::u32string characters = decodeUtf8(untrusted);
  for (char32_t& c : characters) c = isControl(c) || isBidiControl(c) ? kReplacement : c;
  return encodeUtf8(characters);
}

std::string quoteName(std::string_view untrusted) {
  constexpr size_t kMaxLength = 200;
  std::u32string characters = decodeUtf8(untrusted);
  if (characters.size() > kMaxLength) characters = characters.substr(0, kMaxLength) + U'…';
  return '"' + printable(encodeUtf8(characters)) + '"';
}

std::string listNames(std::span<const std::string> names) {
  constexpr size_t kMaxListed = 8;
  std::string list;
  for (size_t i = 0; i < std::min(kMaxListed, names.size()); ++i) list += (i > 0 ? ", " : "") + quoteName(names[i]);
  return names.size() > kMaxListed ? text({list, " and ", names.size() - kMaxListed, " more"}) : list;
}

}  // namespace splatpack
