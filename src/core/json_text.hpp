#pragma once

#include <concepts>
#include <ranges>
#include <string>
#include <string_view>

#include "core/decimal.hpp"
#include "core/text.hpp"

namespace splatpack {

class JsonObject;

/// The text of one JSON value. Numbers are finite, and strings are UTF-8.
class JsonText {
 public:
  JsonText(std::string_view string);
  JsonText(const std::string& string) : JsonText(std::string_view(string)) {}
  JsonText(const char* string) : JsonText(std::string_view(string)) {}
  JsonText(bool value) : text_(value ? "true" : "false") {}
  JsonText(std::integral auto number) : text_(text({number})) {}
  JsonText(float number) : text_(toDecimal(number)) {}
  JsonText(double number) : text_(toDecimal(number, 15)) {}
  JsonText(const JsonObject& object);

  /// Wraps text that is already JSON.
  static JsonText raw(std::string json) {
    JsonText value(false);
    value.text_ = std::move(json);
    return value;
  }

  template <std::ranges::range Values>
  static JsonText array(const Values& values) {
    std::string items;
    for (const auto& value : values) items += (items.empty() ? "" : ",") + JsonText(value).text_;
    return raw('[' + items + ']');
  }
  static JsonText arrayOfOne(const JsonText& value) { return raw('[' + value.text_ + ']'); }

  const std::string& str() const { return text_; }

 private:
  std::string text_;
};

/// The members of a JSON object, in the order that they are added.
class JsonObject {
 public:
  JsonObject& add(std::string_view key, const JsonText& value) {
    return addMembers(JsonText(key).str() + ':' + value.str());
  }
  /// Adds the text that another object's `members()` returned.
  JsonObject& addMembers(std::string_view members) {
    if (!members_.empty() && !members.empty()) members_ += ',';
    members_ += members;
    return *this;
  }
  const std::string& members() const { return members_; }

 private:
  std::string members_;
};

}  // namespace splatpack
