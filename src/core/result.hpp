#pragma once

#include <string>
#include <utility>
#include <variant>

#include "core/codes.hpp"

namespace splatpack {

/// An error or a warning: a constant from `code`, a place in the file, and a sentence that names the cause.
struct Problem {
  const char* code = "";
  std::string path;
  std::string message;
};

/// Holds either a value or a problem.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : value_(std::move(value)) {}
  Result(Problem problem) : problem_(std::move(problem)) {}

  explicit operator bool() const { return *problem_.code == '\0'; }
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }
  const Problem& problem() const { return problem_; }

 private:
  T value_{};
  Problem problem_;
};

/// Success, written `return {};`, or a problem.
using Status = Result<std::monostate>;

}  // namespace splatpack

/// Returns from the calling function with the problem of a failed `Result`.
#define SPLATPACK_TRY(expression)                                         \
  do {                                                                    \
    if (const auto& tried = (expression); !tried) return tried.problem(); \
  } while (false)
