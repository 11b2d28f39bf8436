#include "core/json_text.hpp"

#include "core/unicode.hpp"

namespace splatpack {

JsonText::JsonText(std::string_view string) : text_("\"") {
  for (const char c : encodeUtf8(decodeUtf8(string))) {
    if (c == '"' || c == '\\') text_ += '\\';
    text_ += static_cast<unsigned char>(c) < ' ' ? escapeCodeUnit(static_cast<char16_t>(c)) : std::string(1, c);
  }
  text_ += '"';
}

JsonText::JsonText(const JsonObject& object) : text_('{' + object.members() + '}') {}

}  // namespace splatpack
