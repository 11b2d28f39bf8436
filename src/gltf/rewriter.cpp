#include "gltf/rewriter.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "gltf/small_code.hpp"
#include "gltf/uri.hpp"

namespace splatpack::gltf {
namespace {

constexpr std::string_view kReference = "data:#";
constexpr size_t kShortestLifted = 256;
/// Every whole number of this many digits fits 64 bits.
constexpr size_t kMaxDigits = 18;

bool isDigit(char character) { return character >= '0' && character <= '9'; }
bool isPlain(char character) { return character >= ' ' && character <= '~' && character != '"' && character != '\\'; }

enum Surrogate { kNoSurrogate, kHighSurrogate, kLowSurrogate };

SPLATPACK_SMALL_CODE_BEGIN

/// High surrogates are U+D800 to U+DBFF, and low ones are U+DC00 to U+DFFF.
Surrogate surrogateAt(const char* at, const char* end) {
  if (end - at < 6 || at[0] != '\\' || at[1] != 'u' || hexDigit(at[2]) != 0xd) return kNoSurrogate;
  const int digit = hexDigit(at[3]);
  return digit >= 0xc ? kLowSurrogate : digit >= 8 ? kHighSurrogate : kNoSurrogate;
}

SPLATPACK_SMALL_CODE_END

/// Copies the rest of a string, with its closing quote.
void copyString(const char*& at, const char* end, uint8_t*& out) {
  Surrogate before = kNoSurrogate;
  while (at < end) {
    const char character = *at;
    *out++ = *at++;
    if (character == '"') return;
    if (character != '\\' || at == end) continue;
    const Surrogate half = surrogateAt(at - 1, end);
    const bool paired = half == kHighSurrogate ? surrogateAt(at + 5, end) == kLowSurrogate : before == kHighSurrogate;
    before = paired ? half : kNoSurrogate;
    *out++ = *at++;
    if (half == kNoSurrogate || paired) continue;
    *out++ = 'e';
    at++;
  }
}

}  // namespace

size_t JsonRewriter::rewrite(Bytes json, MutableBytes copy) {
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
      copyString(at, end, out);
    } else if (isDigit(*start)) {
      while (at < end && isDigit(*at)) *out++ = *at++;
      const auto digits = static_cast<size_t>(at - start);
      const auto joins = [](char character) { return character == '.' || (character | ' ') == 'e'; };
      if (digits > kMaxDigits && *start != '0' && !joins(before) && at < end && !joins(*at)) {
        out = token + kMaxDigits - 2;
        write(text({"e", digits - (kMaxDigits - 2)}));
      }
    }
  }
  return static_cast<size_t>(out - copy.data());
}

std::string_view JsonRewriter::restore(std::string_view uri) {
  if (!uri.starts_with(kReference)) return uri;
  size_t index = 0;
  for (size_t at = kReference.size(); at < uri.size(); at++) index = index * 10 + static_cast<size_t>(uri[at] - '0');
  // Each URI is returned only once, so that a file which forges references cannot multiply the work.
  return index < uris_.size() && !uris_[index].empty() ? std::exchange(uris_[index], {}) : uri;
}

}  // namespace splatpack::gltf
