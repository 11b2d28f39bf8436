#pragma once

#include <optional>
#include <string>
#include <utility>

namespace splatpack {

/// An error or a warning.
struct Error {
  /// What kind it is, such as "truncated". docs/errors.md lists the codes.
  std::string code{};
  /// The place in the file: a JSON pointer, "line 4" or "byte 1024". Empty for the file as a whole.
  std::string path{};
  /// What happened.
  std::string message{};
  /// What to do about it, or empty.
  std::string hint{};
  /// The option that the hint or the message names, spelled as in JavaScript. Empty if there is none.
  std::string option{};
  /// The file that the error is about. Empty if there is none.
  std::string file{};
};

/// Holds either a value or an error. The library throws no exceptions.
template <typename T>
class [[nodiscard]] Expected {
 public:
  Expected(T value) : value_(std::move(value)) {}
  Expected(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  const Error& error() const { return error_; }

 private:
  std::optional<T> value_;
  Error error_;
};

}  // namespace splatpack
