#pragma once

#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "core/task.hpp"

namespace splatpack {

/// A parsed JSON value. Asking for a member or an item that is not there gives a null.
struct JsonValue {
  enum Kind { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Kind kind = kNull;
  /// The value of a number. A boolean is stored as 1 or 0.
  double number = 0;
  /// The value of a string. For a member named "extras", of any kind, it is the member's JSON text.
  std::string string;
  /// The items of an array, or the values of an object.
  std::vector<JsonValue> items;
  std::vector<std::string> keys;

  /// UTF-8, with or without a byte order mark.
  static Expected<JsonValue> parse(Bytes text);

  explicit operator bool() const { return kind != kNull; }
  /// The last member of that name, as JavaScript would keep it.
  const JsonValue& operator[](std::string_view key) const;
  const JsonValue& item(uint64_t index) const;

  /// A whole number from 0 to `max`. `name` is for the error.
  Expected<uint64_t> count(std::string_view name, uint64_t max = UINT32_MAX) const;
  Expected<uint64_t> countOr(uint64_t fallback, std::string_view name, uint64_t max = UINT32_MAX) const;
  /// An array of exactly `size` numbers.
  Expected<std::vector<double>> numbers(std::string_view name, size_t size) const;
  /// The strings among an array's items.
  std::vector<std::string> strings() const;
};

/// The error of a property that is missing, or is not as `expected`.
Error badProperty(const JsonValue& value, std::string_view name, std::string_view expected);

}  // namespace splatpack
