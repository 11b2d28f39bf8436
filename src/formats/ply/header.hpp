#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "core/scalar_type.hpp"

namespace splatpack::ply {

enum class Encoding { kLittleEndian, kBigEndian, kAscii };

using Type = ScalarType;

struct Property {
  /// In lower case.
  std::string name;
  Type type = Type::kNone;
  /// The type of a list's length; `kNone` for a single value.
  Type length_type = Type::kNone;
  /// Bytes from the start of a binary row that has no list.
  size_t offset = 0;
  size_t line = 0;
};

struct Element {
  /// In lower case.
  std::string name;
  uint64_t count = 0;
  std::vector<Property> properties;
  /// Bytes in a binary row whose lists are all empty.
  size_t row_bytes = 0;
  bool has_lists = false;
  size_t line = 0;

  const Property* find(std::string_view property) const;
};

struct Header {
  Encoding encoding = Encoding::kLittleEndian;
  std::vector<Element> elements;
  /// The text of each `comment` and `obj_info`, each followed by a line feed.
  std::string comments;
  size_t lines = 0;

  const Element* find(std::string_view element) const;
};

/// Elements and properties in one header. More would take more of the heap than any real file needs.
inline constexpr size_t kMaxDeclarations = 16384;

/// Parses everything from `ply` to the end of the `end_header` line.
Result<Header> parseHeader(std::string_view header);

/// Removes the first line from `rest`, and gives it without its end.
inline std::string_view takeLine(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  if (rest.starts_with('\r')) rest.remove_prefix(1);
  if (rest.starts_with('\n')) rest.remove_prefix(1);
  return line;
}

/// The path of a problem in a header or an ASCII body.
std::string linePath(uint64_t line);

}  // namespace splatpack::ply
