#include "gltf/uri.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"

namespace splatpack::gltf {
namespace {

constexpr std::string_view kReference = "data:#";
constexpr size_t kShortestLifted = 256;
/// simdjson refuses a whole number that does not fit 64 bits, although JSON allows it.
constexpr size_t kMostDigits = 18;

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

bool isDigit(char character) { return character >= '0' && character <= '9'; }
bool isPlain(char character) { return character >= ' ' && character <= '~' && character != '"' && character != '\\'; }

int hexDigit(char character) {
  if (isDigit(character)) return character - '0';
  const int letter = (character | ' ') - 'a';
  return letter >= 0 && letter < 6 ? 10 + letter : -1;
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
  const size_t most = std::min(data.size() / 4, out.size() / 3);
  size_t group = 0;
  for (; group < most; group++) {
    const auto digit = [&](size_t at) -> uint32_t { return kBase64[static_cast<uint8_t>(data[group * 4 + at])]; };
    if (((digit(0) | digit(1) | digit(2) | digit(3)) & kNotBase64) != 0) break;
    const uint32_t bits = digit(0) << 18 | digit(1) << 12 | digit(2) << 6 | digit(3);
    for (size_t at = 0; at < 3; at++) out[group * 3 + at] = static_cast<uint8_t>(bits >> (16 - 8 * at));
  }
  data.remove_prefix(group * 4);
  return group * 3;
}

}  // namespace

size_t LiftedUris::lift(Bytes json, MutableBytes copy) {
  const auto* at = reinterpret_cast<const char*>(json.data());
  const char* const end = at + json.size();
  uint8_t* out = copy.data();
  const auto write = [&](std::string_view piece) { out = std::copy(piece.begin(), piece.end(), out); };
  for (char before = ' '; at < end; before = at[-1]) {
    const char* const start = at;
    uint8_t* const token = out;
    *out++ = *at++;
    if (*start == '"') {
      const char* const stop = std::find_if_not(at, end, isPlain);
      const std::string_view plain(at, stop - at);
      if (plain.size() >= kShortestLifted && stop < end && *stop == '"' && isDataUri(plain)) {
        write(text({kReference, uris_.size()}));
        uris_.push_back(plain);
        at = stop;
      }
      for (bool escaped = false, open = true; open && at < end; *out++ = *at++) {
        open = escaped || *at != '"';
        escaped = !escaped && *at == '\\';
      }
    } else if (isDigit(*start)) {
      while (at < end && isDigit(*at)) *out++ = *at++;
      const auto digits = static_cast<size_t>(at - start);
      const auto joins = [](char character) { return character == '.' || (character | ' ') == 'e'; };
      if (digits > kMostDigits && *start != '0' && !joins(before) && at < end && !joins(*at)) {
        out = token + kMostDigits - 2;
        write(text({"e", digits - (kMostDigits - 2)}));
      }
    }
  }
  return static_cast<size_t>(out - copy.data());
}

std::string_view LiftedUris::restore(std::string_view uri) {
  if (!uri.starts_with(kReference)) return uri;
  size_t index = 0;
  for (size_t at = kReference.size(); at < uri.size(); at++) index = index * 10 + static_cast<size_t>(uri[at] - '0');
  // Each is handed out once, so a file that spells out references of its own cannot multiply the work.
  return index < uris_.size() && !uris_[index].empty() ? std::exchange(uris_[index], {}) : uri;
}

bool isDataUri(std::string_view uri) {
  constexpr uint32_t kLowerCase = 0x20202020;
  return uri.size() > 4 && (load<uint32_t>(uri.data()) | kLowerCase) == load<uint32_t>("data") && uri[4] == ':';
}

std::optional<size_t> decodeDataUri(std::string_view uri, MutableBytes out) {
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return {};
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is given
  const bool base64 = std::string_view(uri.data(), comma).ends_with(";base64");
  uri.remove_prefix(comma + 1);
  size_t size = base64 ? takeBase64Groups(uri, out) : 0;
  for (uint32_t bits = 0, held = 0; !uri.empty();) {
    uint8_t byte = takeByte(uri);
    if (base64) {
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

}  // namespace splatpack::gltf
