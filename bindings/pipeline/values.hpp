#pragma once

#include <emscripten/val.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

// Converts between JavaScript's plain data and C++ values.
namespace splatpack::bindings {

using emscripten::val;

/// A string, a boolean or a number of any type.
template <typename T>
T as(const val& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value.isTrue();
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(value.as<int>());
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(value.as<double>());
  } else {
    return value.as<T>();
  }
}

/// Leaves `target` as it is if the value is undefined.
template <typename T>
void read(const val& value, T& target) {
  if (!value.isUndefined()) target = as<T>(value);
}

template <typename T, size_t kSize>
void read(const val& value, std::array<T, kSize>& target) {
  for (size_t i = 0; i < kSize && !value.isUndefined(); ++i) target[i] = as<T>(value[i]);
}

template <typename T>
void read(const val& value, std::optional<T>& target) {
  if (!value.isUndefined()) read(value, target.emplace());
}

/// Applies `convert` to each item of an array. An undefined value counts as an empty array.
template <typename Convert>
auto mapItems(const val& items, const Convert& convert) {
  std::vector<decltype(convert(items))> results;
  const size_t length = items.isUndefined() ? 0 : as<size_t>(items["length"]);
  for (size_t i = 0; i < length; ++i) results.push_back(convert(items[i]));
  return results;
}

template <typename Values>
val toArray(const Values& values) {
  val array = val::array();
  for (const auto& value : values) array.call<void>("push", value);
  return array;
}

}  // namespace splatpack::bindings
