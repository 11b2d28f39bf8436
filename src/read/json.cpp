#include "read/json.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cmath>

namespace splatpack {
namespace {

const JsonValue kAbsent;

JsonValue copyOf(simdjson::dom::element element) {
  JsonValue value;
  simdjson::dom::array array;
  simdjson::dom::object object;
  std::string_view string;
  bool boolean = false;
  if (!element.get(array)) {
    value.kind = JsonValue::kArray;
    for (const simdjson::dom::element item : array) value.items.push_back(copyOf(item));
  } else if (!element.get(object)) {
    value.kind = JsonValue::kObject;
    for (const auto [key, member] : object) {
      value.keys.emplace_back(key);
      value.items.push_back(copyOf(member));
      if (key == "extras") value.items.back().string = simdjson::minify(member);
    }
  } else if (!element.get(string)) {
    value.kind = JsonValue::kString;
    value.string = string;
  } else if (!element.get(boolean)) {
    value.kind = JsonValue::kBoolean;
    value.number = boolean;
  } else if (!element.get(value.number)) {
    value.kind = JsonValue::kNumber;
  }
  return value;
}

}  // namespace

Expected<JsonValue> JsonValue::parse(Bytes bytes) {
  constexpr size_t kMaxDepth = 256;
  std::string_view json = asText(bytes);
  if (json.starts_with("\xEF\xBB\xBF")) json.remove_prefix(3);
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  simdjson::error_code error = parser.allocate(json.size(), kMaxDepth);
  if (!error) error = parser.parse(json.data(), json.size()).get(root);
  if (error) return makeError(code::kInvalidJson, "The JSON is not valid: ", simdjson::error_message(error));
  return copyOf(root);
}

const JsonValue& JsonValue::operator[](std::string_view key) const {
  const auto found = std::find(keys.rbegin(), keys.rend(), key);
  return found == keys.rend() ? kAbsent : items[keys.rend() - found - 1];
}

const JsonValue& JsonValue::item(uint64_t index) const {
  return kind == kArray && index < items.size() ? items[index] : kAbsent;
}

Error badProperty(const JsonValue& value, std::string_view name, std::string_view expected) {
  if (!value) return makeError(code::kMissingProperty, "The JSON lacks ", name, ", which must be ", expected, ".");
  return makeError(code::kInvalidProperty, "In the JSON, ", name, " must be ", expected, ".");
}

Expected<uint64_t> JsonValue::count(std::string_view name, uint64_t max) const {
  if (kind == kNumber && number >= 0 && number <= static_cast<double>(max) && number == std::floor(number)) {
    return static_cast<uint64_t>(number);
  }
  return badProperty(*this, name, text({"a whole number up to ", max}));
}

Expected<uint64_t> JsonValue::countOr(uint64_t fallback, std::string_view name, uint64_t max) const {
  return kind == kNull ? fallback : count(name, max);
}

Expected<std::vector<double>> JsonValue::numbers(std::string_view name, size_t size) const {
  std::vector<double> values;
  for (const JsonValue& one : items) {
    if (one.kind == kNumber) values.push_back(one.number);
  }
  if (kind == kArray && items.size() == size && values.size() == size) return values;
  return badProperty(*this, name, text({"a list of ", size, " numbers"}));
}

std::vector<std::string> JsonValue::strings() const {
  std::vector<std::string> found;
  for (const JsonValue& one : items) {
    if (kind == kArray && one.kind == kString) found.push_back(one.string);
  }
  return found;
}

}  // namespace splatpack
