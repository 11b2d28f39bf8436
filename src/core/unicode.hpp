#pragma once

#include <span>
#include <string>
#include <string_view>

namespace splatpack {

/// Each byte that is not valid UTF-8 becomes U+FFFD.
std::u32string decodeUtf8(std::string_view bytes);
std::string encodeUtf8(std::u32string_view text);

/// A backslash, "u" and four hexadecimal digits.
std::string escapeCodeUnit(char16_t unit);

/// Whether a character is a control character, or ends a line.
constexpr bool isControl(char32_t c) { return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x2028 || c == 0x2029; }

/// Changes only the letters of ASCII.
std::string lowerCase(std::string_view text);
std::string_view trim(std::string_view text);

/// Replaces each control character, which a terminal could interpret, with U+FFFD.
std::string printable(std::string_view untrusted);
/// Quotes a user's text for a message. Unlike `quote`, it keeps letters outside ASCII.
std::string quoteName(std::string_view untrusted);
/// The first few names in quotes, and how many more there are.
std::string listNames(std::span<const std::string> names);

}  // namespace splatpack
