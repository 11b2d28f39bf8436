#include "gltf/uri.hpp"

#include <algorithm>
#include <array>

#include "gltf/small_code.hpp"

namespace splatpack::gltf {
namespace {

constexpr uint8_t kNotBase64 = 0x80;

/// Both alphabets of RFC 4648.
constexpr std::array<uint8_t, 256> kBase64 = [] {
  std::array<uint8_t, 256> table{};
  table.fill(kNotBase64);
  for (uint8_t i = 0; i < 26; i++) {
    table['A' + i] = i;
    table['a' + i] = 26 + i;
  }
  for (uint8_t i = 0; i < 10; i++) table['0' + i] = 52 + i;
  table['+'] = table['-'] = 62;
  table['/'] = table['_'] = 63;
  return table;
}();

/// Whether `text` has four letters at `at`, in either case.
bool matchesAt(std::string_view text, size_t at, const char* letters) {
  constexpr uint32_t kLowerCase = 0x20202020;
  return (load<uint32_t>(&text[at]) | kLowerCase) == load<uint32_t>(letters);
}

bool endsWithBase64(std::string_view media_type) {
  const size_t size = media_type.size();
  return size > 6 && matchesAt(media_type, size - 6, "base") && media_type.ends_with("64");
}

/// Takes one byte, which may be percent-encoded, from the front of `data`.
uint8_t takeByte(std::string_view& data) {
  const bool escaped = data[0] == '%' && data.size() > 2 && hexDigit(data[1]) >= 0 && hexDigit(data[2]) >= 0;
  const auto byte = static_cast<uint8_t>(escaped ? hexDigit(data[1]) * 16 + hexDigit(data[2]) : data[0]);
  data.remove_prefix(escaped ? 3 : 1);
  return byte;
}

/// Decodes whole groups of four up to the first padding, white space or escape, and gives the bytes written.
size_t takeBase64Groups(std::string_view& data, MutableBytes out) {
  const size_t max_groups = std::min(data.size() / 4, out.size() / 3);
  size_t group = 0;
  for (; group < max_groups; group++) {
    const auto digit = [&](size_t at) -> uint32_t { return kBase64[static_cast<uint8_t>(data[group * 4 + at])]; };
    if (((digit(0) | digit(1) | digit(2) | digit(3)) & kNotBase64) != 0) break;
    const uint32_t bits = digit(0) << 18 | digit(1) << 12 | digit(2) << 6 | digit(3);
    for (size_t at = 0; at < 3; at++) out[group * 3 + at] = static_cast<uint8_t>(bits >> (16 - 8 * at));
  }
  data.remove_prefix(group * 4);
  return group * 3;
}

}  // namespace

SPLATPACK_SMALL_CODE_BEGIN

int hexDigit(char character) {
  if (character >= '0' && character <= '9') return character - '0';
  const int letter = (character | ' ') - 'a';
  return letter >= 0 && letter < 6 ? 10 + letter : -1;
}

std::string_view trim(std::string_view uri) {
  while (!uri.empty() && static_cast<uint8_t>(uri.front()) <= ' ') uri.remove_prefix(1);
  while (!uri.empty() && static_cast<uint8_t>(uri.back()) <= ' ') uri.remove_suffix(1);
  return uri;
}

bool isDataUri(std::string_view uri) { return uri.size() > 4 && matchesAt(uri, 0, "data") && uri[4] == ':'; }

std::optional<size_t> decodeDataUri(std::string_view uri, MutableBytes out) {
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return {};
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is given
  const bool base64 = endsWithBase64(trim({uri.data(), comma}));
  uri.remove_prefix(comma + 1);
  size_t size = base64 ? takeBase64Groups(uri, out) : 0;
  for (uint32_t bits = 0, held = 0; !uri.empty();) {
    uint8_t byte = takeByte(uri);
    if (base64) {
      // Padding ends a group. Data may follow it, if the writer encoded the content in pieces.
      if (byte == '=') held = 0;
      if (byte <= ' ' || byte == '=') continue;
      if (kBase64[byte] == kNotBase64) return {};
      bits = bits << 6 | kBase64[byte];
      held += 6;
      if (held < 8) continue;
      held -= 8;
      byte = static_cast<uint8_t>(bits >> held);
    }
    if (size == out.size()) return {};
    out[size++] = byte;
  }
  return size;
}

SPLATPACK_SMALL_CODE_END

}  // namespace splatpack::gltf
