#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace splatpack {

/// One piece of a message: a string or an integer.
struct TextPiece {
  TextPiece(const char* piece) : string(piece) {}
  TextPiece(std::string_view piece) : string(piece) {}
  TextPiece(const std::string& piece) : string(piece) {}
  template <std::integral T>
  TextPiece(T value) : is_number(true), negative(value < T{}), magnitude(static_cast<uint64_t>(value)) {
    if (negative) magnitude = 0 - magnitude;
  }

  std::string_view string;
  bool is_number = false;
  bool negative = false;
  uint64_t magnitude = 0;
};

/// Joins pieces: `text({"line ", 4})`. Streams and printf would add tens of kilobytes to a module.
std::string text(std::initializer_list<TextPiece> pieces);

/// Quotes a file's text for a message: short, and with anything but printable ASCII escaped.
std::string quote(std::string_view untrusted);

}  // namespace splatpack
