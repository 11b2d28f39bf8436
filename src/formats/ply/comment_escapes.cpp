#include "formats/ply/comment_escapes.hpp"

#include <algorithm>
#include <charconv>

#include "core/unicode.hpp"

namespace splatpack::ply {
namespace {

constexpr std::string_view kEscapedMark = "splatpack escaped ";
constexpr char32_t kFirstSurrogate = 0xD800;
constexpr char32_t kSecondSurrogate = 0xDC00;
constexpr char32_t kPlaneSize = 0x10000;

/// Removes the start of `text` while its characters are among these, and says whether there were any.
bool skipRun(std::string_view& text, std::string_view characters) {
  const size_t length = std::min(text.size(), text.find_first_not_of(characters));
  text.remove_prefix(length);
  return length > 0;
}

/// Whether text in lower case starts as a statement of a header does.
bool startsStatement(std::string_view text) {
  const auto skip_word = [&](std::string_view word) {
    if (!text.starts_with(word)) return false;
    text.remove_prefix(word.size());
    return true;
  };
  if (skip_word("property")) return skipRun(text, " ");
  if (skip_word("format")) return skipRun(text, " ") && (skip_word("ascii") || skip_word("binary"));
  if (!skip_word("element")) return skip_word("end_header");
  return skipRun(text, " ") && skipRun(text, "abcdefghijklmnopqrstuvwxyz0123456789_") && skipRun(text, " ") &&
         skipRun(text, "0123456789");
}

}  // namespace

std::string escapeComment(std::string_view comment) {
  std::string ascii;
  bool needs_mark = comment.starts_with(kEscapedMark);
  for (const char32_t c : decodeUtf8(comment)) {
    const bool is_plain = c >= ' ' && c <= '~';
    needs_mark |= !is_plain;
    if (c >= kPlaneSize) {
      ascii += escapeCodeUnit(static_cast<char16_t>(kFirstSurrogate + ((c - kPlaneSize) >> 10)));
      ascii += escapeCodeUnit(static_cast<char16_t>(kSecondSurrogate + (c & 0x3FF)));
    } else {
      ascii += is_plain && c != '\\' ? std::string(1, static_cast<char>(c)) : escapeCodeUnit(static_cast<char16_t>(c));
    }
  }
  const std::string lower = lowerCase(ascii);
  std::string escaped(kEscapedMark);
  for (size_t i = 0; i < ascii.size(); ++i) {
    const bool is_statement = startsStatement(std::string_view(lower).substr(i));
    needs_mark |= is_statement;
    escaped += is_statement ? escapeCodeUnit(ascii[i]) : std::string(1, ascii[i]);
  }
  return needs_mark ? escaped : std::string(comment);
}

std::string unescapeComment(std::string_view comment) {
  if (!comment.starts_with(kEscapedMark)) return std::string(comment);
  std::string bytes;
  char32_t high = 0;
  for (std::string_view rest = comment.substr(kEscapedMark.size()); !rest.empty();) {
    uint16_t unit = 0;
    if (!rest.starts_with("\\u") || rest.size() < 6 ||
        std::from_chars(rest.data() + 2, rest.data() + 6, unit, 16).ptr != rest.data() + 6) {
      bytes += rest[0];
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(6);
    const bool is_high = unit >= kFirstSurrogate && unit < kSecondSurrogate;
    const char32_t c = high != 0 ? kPlaneSize + ((high & 0x3FF) << 10 | (unit & 0x3FF)) : unit;
    high = is_high ? unit : 0;
    if (!is_high) bytes += encodeUtf8({&c, 1});
  }
  return bytes;
}

}  // namespace splatpack::ply
