#include "gltf/json.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/text.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::gltf {
namespace {

namespace dom = simdjson::dom;

static_assert(Buffer<uint8_t>::kSlackBytes >= simdjson::SIMDJSON_PADDING);

dom::element unwrap(Json::Element element) { return std::bit_cast<dom::element>(element); }
Json::Element wrap(dom::element element) { return std::bit_cast<Json::Element>(element); }

template <typename T>
bool get(Json::Element element, T& value) {
  return element[0] != 0 && unwrap(element).get(value) == simdjson::SUCCESS;
}

}  // namespace

Json Json::child(Element element, std::string_view key, size_t index) const {
  Json result(*report_, element);
  result.parent_ = this;
  result.key_ = key;
  result.index_ = index;
  return result;
}

Json Json::operator[](const char* name) const {
  Json member = child({}, name, 0);
  dom::object object;
  if (get(element_, object)) {
    for (auto field = object.begin(), end = object.end(); field != end; ++field) {
      if (field.key_equals(member.key_)) member.element_ = wrap(field.value());
    }
  } else if (*this) {
    error(code::kInvalidProperty, "must be an object");
  }
  if (member && unwrap(member.element_).is_null()) {
    member.element_ = {};
    member.warn(code::kRuleBroken, "is null, and is read as absent");
  }
  return member;
}

Json Json::required(const char* name) const {
  const Json member = (*this)[name];
  if (!member && *this && unwrap(element_).is_object()) member.error(code::kMissingProperty, "is missing");
  return member;
}

int64_t Json::integer(int64_t fallback) const {
  constexpr double kLargest = 9007199254740992.0;
  double value = -1;
  if (get(element_, value) && value >= 0 && value <= kLargest && value == std::floor(value)) {
    return static_cast<int64_t>(value);
  }
  if (*this) error(code::kInvalidProperty, "must be a whole number from 0 to 2^53");
  return fallback;
}

int64_t Json::reference(size_t size) const {
  const int64_t index = integer();
  if (index < static_cast<int64_t>(size)) return index;
  error(code::kInvalidReference, "refers to item % of a list that holds %", index, static_cast<int64_t>(size));
  return kNone;
}

bool Json::boolean() const {
  bool value = false;
  if (!get(element_, value) && *this) error(code::kInvalidProperty, "must be true or false");
  return value;
}

std::string_view Json::string() const {
  std::string_view value;
  if (!get(element_, value) && *this) error(code::kInvalidProperty, "must be a string");
  return value;
}

int64_t Json::choice(std::string_view choices) const {
  const std::string_view value = string();
  for (int64_t position = 0; !choices.empty(); position++) {
    const size_t length = std::min(choices.find(' '), choices.size());
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is given
    if (std::string_view(choices.data(), length) == value) return position;
    choices.remove_prefix(std::min(length + 1, choices.size()));
  }
  return kNone;
}

int64_t Json::countNumbers() const {
  dom::array array;
  if (!get(element_, array)) return kNone;
  int64_t count = 0;
  for (const dom::element item : array) {
    if (!item.is_number()) return kNone;
    count++;
  }
  return count;
}

size_t Json::size() const {
  dom::array array;
  size_t count = 0;
  // simdjson's own count stops at 2²⁴.
  if (get(element_, array)) {
    for (auto item = array.begin(), end = array.end(); item != end; ++item) count++;
  }
  return count;
}

void Json::visitChildren(bool members, const void* visit, Visitor visitor) const {
  dom::object object;
  dom::array array;
  size_t index = 0;
  if (members && get(element_, object)) {
    for (const dom::key_value_pair field : object) visitor(visit, child(wrap(field.value), field.key, index++));
  } else if (!members && get(element_, array)) {
    for (const dom::element item : array) visitor(visit, child(wrap(item), {}, index++));
    if (index == 0) warn(code::kRuleBroken, "is empty");
  } else if (*this) {
    error(code::kInvalidProperty, members ? "must be an object" : "must be an array");
  }
}

void Json::appendPath(std::string& path) const {
  if (parent_ == nullptr) return;
  parent_->appendPath(path);
  path += '/';
  if (key_.data() == nullptr) path += text({index_});
  // A key may be the file's own text: RFC 6901 escapes it, and control characters stay out of terminals.
  const std::string quoted = quote(key_);
  for (size_t at = 1; at + 1 < quoted.size(); at++) {
    const char character = quoted[at];
    if (character == '~' || character == '/') path += '~';
    path += character == '~' ? '0' : character == '/' ? '1' : character;
  }
}

void Json::add(bool is_error, const char* code, const char* format, int64_t a, int64_t b) const {
  if ((is_error ? report_->errors : report_->warnings)++ >= Document::kMaxFindings) return;
  Finding finding{{code, {}, {}}, is_error};
  std::string& message = finding.problem.message;
  appendPath(finding.problem.path);
  // Skip a repeated finding. Each member that is read from a value which is not an object would report the same
  // problem.
  if (!report_->findings.empty()) {
    const Problem& last = report_->findings.back().problem;
    if (last.code == code && last.path == finding.problem.path) return;
  }
  message += parent_ == nullptr ? "The JSON" : finding.problem.path.c_str();
  message += ' ';
  for (; *format != '\0'; format++) {
    std::string_view value;
    if (*format == '%') {
      message += text({std::exchange(a, b)});
    } else if (*format == '$' && get(element_, value)) {
      message += quote(value);
    } else {
      message += *format;
    }
  }
  message += '.';
  report_->findings.push_back(std::move(finding));
}

void Json::error(const char* code, const char* format, int64_t a, int64_t b) const { add(true, code, format, a, b); }
void Json::warn(const char* code, const char* format, int64_t a, int64_t b) const { add(false, code, format, a, b); }

Status withJson(Bytes text, uint32_t max_depth, Report& report, void* state, Status (*read)(void*, const Json&)) {
  dom::parser parser;
  dom::element root;
  // simdjson refuses JSON that reaches its maximum depth, so add one. It allocates memory for each level that it
  // allows.
  simdjson::error_code error = parser.allocate(text.size(), std::min<size_t>(max_depth, text.size()) + 1);
  if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size(), false).get(root);
  const auto fail = [](const char* code, const char* message) { return Problem{code, "", message}; };
  switch (error) {
    case simdjson::SUCCESS:
      return read(state, Json(report, wrap(root)));
    case simdjson::DEPTH_ERROR:
      return fail(code::kLimitExceeded, "The JSON is nested too deeply.");
    case simdjson::MEMALLOC:
    case simdjson::CAPACITY:
      return fail(code::kOutOfMemory, "There is no memory to parse this much JSON.");
    case simdjson::UTF8_ERROR:
      return fail(code::kInvalidJson, "The JSON is not UTF-8, as glTF requires. Save it in that encoding.");
    case simdjson::NUMBER_ERROR:
      return fail(code::kInvalidJson, "The JSON has a number that is malformed or too large.");
    default:
      return fail(code::kInvalidJson, "The JSON is malformed.");
  }
}

}  // namespace splatpack::gltf

SPLATPACK_SMALL_CODE_END
