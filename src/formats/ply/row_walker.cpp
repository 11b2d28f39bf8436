#include "formats/ply/row_walker.hpp"

#include <algorithm>

#include "core/parse_number.hpp"
#include "core/text.hpp"
#include "formats/ply/values.hpp"

namespace splatpack::ply {
namespace {

bool isBlank(uint8_t byte) { return byte == ' ' || byte == '\t'; }
bool isLineEnd(uint8_t byte) { return byte == '\n' || byte == '\r'; }

}  // namespace

[[gnu::cold, clang::minsize]] Problem RowWalker::fault(const Element& element, std::string_view what) const {
  const bool is_ascii = encoding_ == Encoding::kAscii;
  const std::string place = is_ascii ? text({", on line ", line_, ","}) : "";
  return {code::kInvalidData, linePath(is_ascii ? line_ : element.line),
          text({"A row of ", quote(element.name), place, " has ", what, "."})};
}

Result<bool> RowWalker::readWord(const Element& element, Bytes& input, bool is_last, double& value) {
  for (; !input.empty() && (isBlank(input[0]) || isLineEnd(input[0])); input = input.subspan(1)) {
    if (isLineEnd(input[0]) && property_ > 0) {
      return fault(element, text({"too few values for its ", element.properties.size(), " properties"}));
    }
    line_ += input[0] == '\r' || (input[0] == '\n' && !after_carriage_return_) ? 1 : 0;
    after_carriage_return_ = input[0] == '\r';
  }
  size_t length = 0;
  while (length < input.size() && !isBlank(input[length]) && !isLineEnd(input[length])) ++length;
  if (length == 0 || (length == input.size() && !is_last && length <= kMaxWordBytes)) return false;

  const std::string_view word(reinterpret_cast<const char*>(input.data()), length);
  const std::optional<double> parsed = length <= kMaxWordBytes ? parseNumber(word) : std::nullopt;
  if (!parsed) {
    const char* hint =
        word.find(',') == std::string_view::npos ? "" : " (PLY has decimal points, and spaces between values)";
    return fault(element, text({quote(word), ", which is not a number", hint}));
  }
  value = *parsed;
  input = input.subspan(length);
  after_carriage_return_ = false;
  return true;
}

Result<bool> RowWalker::endLine(const Element& element, Bytes& input, bool is_last) {
  while (!input.empty() && isBlank(input[0])) input = input.subspan(1);
  if (input.empty()) return is_last;
  if (isLineEnd(input[0])) return true;
  return fault(element, text({"too many values for its ", element.properties.size(), " properties"}));
}

Result<bool> RowWalker::walk(const Element& element, Bytes& input, bool is_last, std::span<double> values) {
  const bool is_ascii = encoding_ == Encoding::kAscii;
  while (property_ < element.properties.size() || list_left_ > 0) {
    double value = 0;
    if (is_ascii) {
      if (Result<bool> read = readWord(element, input, is_last, value); !read || !*read) return read;
    }
    if (list_left_ > 0) {
      const size_t skipped = is_ascii ? 0 : static_cast<size_t>(std::min<uint64_t>(list_left_, input.size()));
      if (!is_ascii && skipped == 0) return false;
      input = input.subspan(skipped);
      list_left_ -= is_ascii ? 1 : skipped;
      continue;
    }
    const Property& property = element.properties[property_];
    const bool is_list = property.length_type != Type::kNone;
    if (!is_ascii) {
      const Type type = is_list ? property.length_type : property.type;
      if (input.size() < sizeOf(type)) return false;
      value = readBinaryValue(input.data(), type, encoding_);
      input = input.subspan(sizeOf(type));
    }
    if (is_list) {
      if (!(value >= 0 && value <= UINT32_MAX)) return fault(element, "a list of an impossible length");
      list_left_ = static_cast<uint64_t>(value) * (is_ascii ? 1 : sizeOf(property.type));
    }
    values[property_++] = value;
  }
  if (is_ascii) {
    if (Result<bool> ended = endLine(element, input, is_last); !ended || !*ended) return ended;
  }
  property_ = 0;
  return true;
}

}  // namespace splatpack::ply
