#include "formats/ply/header.hpp"

#include <algorithm>

#include "core/checked.hpp"
#include "core/text.hpp"

namespace splatpack::ply {
namespace {

constexpr std::string_view kSpace = " \t";

void trimStart(std::string_view& line) { line.remove_prefix(std::min(line.size(), line.find_first_not_of(kSpace))); }

/// Removes the first word from `line`, and gives it in lower case.
std::string takeWord(std::string_view& line) {
  trimStart(line);
  std::string word(line.substr(0, line.find_first_of(kSpace)));
  line.remove_prefix(word.size());
  for (char& letter : word) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return word;
}

Type typeNamed(std::string_view name) {
  // In the order of Type. The last three are not in the PLY definition, but point-cloud tools write them.
  static constexpr const char* kNames[][2] = {{"char", "int8"},     {"uchar", "uint8"},    {"short", "int16"},
                                              {"ushort", "uint16"}, {"int", "int32"},      {"uint", "uint32"},
                                              {"float", "float32"}, {"double", "float64"}, {"int64", "int64"},
                                              {"uint64", "uint64"}, {"half", "float16"}};
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (name == kNames[i][0] || name == kNames[i][1]) return static_cast<Type>(i + 1);
  }
  return Type::kNone;
}

// Each of these reads the rest of one line, and gives what is wrong with it or null.

const char* parseFormat(std::string_view line, Header& header) {
  const std::string name = takeWord(line);
  if (name == "ascii") {
    header.encoding = Encoding::kAscii;
  } else if (name == "binary_big_endian") {
    header.encoding = Encoding::kBigEndian;
  } else if (name != "binary_little_endian") {
    return "names an unknown format";
  }
  const std::string version = takeWord(line);
  return version == "1" || version.starts_with("1.") ? nullptr : "names a version other than 1.0";
}

const char* parseElement(std::string_view line, Header& header) {
  Element& element = header.elements.emplace_back();
  element.name = takeWord(line);
  element.line = header.lines;
  const std::string count = takeWord(line);
  if (count.empty() || count.find_first_not_of("0123456789") != std::string::npos || !takeWord(line).empty()) {
    return "needs a name and a whole number of rows";
  }
  for (const char digit : count) element.count = checkedAdd(checkedMultiply(element.count, 10), digit - '0');
  return nullptr;
}

const char* parseProperty(std::string_view line, Header& header) {
  if (header.elements.empty()) return "comes before any element";
  Element& element = header.elements.back();
  Property& property = element.properties.emplace_back();
  std::string type = takeWord(line);
  const bool is_list = type == "list";
  if (is_list) {
    property.length_type = typeNamed(takeWord(line));
    if (property.length_type == Type::kNone) return "has an unknown type for its length";
    type = takeWord(line);
  }
  property.type = typeNamed(type);
  property.name = takeWord(line);
  property.offset = element.row_bytes;
  property.line = header.lines;
  element.row_bytes += sizeOf(is_list ? property.length_type : property.type);
  element.has_lists = element.has_lists || is_list;
  if (property.type == Type::kNone) return "has an unknown type";
  // A name with spaces in it is another name than its first word.
  if (!takeWord(line).empty()) property.name += " ...";
  return property.name.empty() ? "needs a type and a name" : nullptr;
}

template <typename Named>
const Named* findNamed(const std::vector<Named>& all, std::string_view name) {
  for (const Named& one : all) {
    if (one.name == name) return &one;
  }
  return nullptr;
}

}  // namespace

const Property* Element::find(std::string_view property) const { return findNamed(properties, property); }

const Element* Header::find(std::string_view element) const { return findNamed(elements, element); }

std::string linePath(uint64_t line) { return text({"line ", line}); }

Result<Header> parseHeader(std::string_view rest) {
  if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  Header header;
  bool has_format = false;
  size_t declarations = 0;
  while (!rest.empty()) {
    const std::string_view whole_line = takeLine(rest);
    std::string_view line = whole_line;
    const std::string keyword = takeWord(line);
    const char* fault = nullptr;
    if (++header.lines == 1) {
      fault = keyword == "ply" ? nullptr : "should be \"ply\"";
    } else if (keyword == "end_header") {
      if (has_format) return header;
      fault = "comes before any format line";
    } else if (keyword == "format") {
      fault = has_format ? "is a second format line" : parseFormat(line, header);
      has_format = true;
    } else if (keyword == "comment" || keyword == "obj_info") {
      trimStart(line);
      header.comments.append(line.substr(0, line.find_last_not_of(kSpace) + 1)) += '\n';
    } else if (keyword == "element" || keyword == "property") {
      fault = keyword == "element" ? parseElement(line, header) : parseProperty(line, header);
      if (++declarations > kMaxDeclarations) fault = "exceeds the limit of 16384 elements and properties";
    } else if (!keyword.empty()) {
      fault = "is not a PLY statement";
    }
    if (fault != nullptr) {
      return Problem{code::kInvalidHeader, linePath(header.lines),
                     text({"Line ", header.lines, " of the PLY header, ", quote(whole_line), ", ", fault, "."})};
    }
  }
  return Problem{code::kInvalidHeader, linePath(header.lines), "The PLY header has no end_header line."};
}

}  // namespace splatpack::ply
