#pragma once

#include <coroutine>
#include <cstdlib>
#include <optional>
#include <utility>

#include "core/result.hpp"
#include "core/text.hpp"
#include "splatpack/error.hpp"

// Coroutines, for code that waits on its host. They work as JavaScript's async functions do: a call starts at once, and
// `co_await` gives its value. Awaiting a failed task, a failed `Result` or `fail(…)` makes the waiting task fail too.
// Destroying a task cancels it, with all that it has started.
namespace splatpack {

inline Error toError(const Problem& problem) { return {problem.code, problem.path, problem.message}; }

/// Joins pieces into an error's message, as in `makeError(code::kTruncated, "It has ", size, " bytes.")`.
template <typename... Pieces>
Error makeError(const char* code, const Pieces&... pieces) {
  return {code, "", text({pieces...})};
}

/// Adds a hint to an error. `option` is the option that the hint names, or is empty.
inline Error withHint(Error error, const char* option, const char* hint) {
  error.option = option;
  error.hint = hint;
  return error;
}

/// The part of a task's state that does not depend on its type.
struct TaskState {
  bool is_done = false;
  std::optional<Error> error;
  std::coroutine_handle<> waiter;
  TaskState* waiter_state = nullptr;

  /// Marks this task and all that await it as failed. They stay suspended until their owners destroy them.
  [[gnu::noinline]] void fail(Error&& cause) {
    TaskState* outermost = this;
    for (; outermost->waiter_state != nullptr; outermost = outermost->waiter_state) outermost->is_done = true;
    outermost->is_done = true;
    outermost->error = std::move(cause);
  }

  struct ResumeWaiter : std::suspend_always {
    template <typename Promise>
    void await_suspend(std::coroutine_handle<Promise> self) noexcept {
      self.promise().is_done = true;
      // This is a plain call because symmetric transfer needs tail calls. The stack grows only as deep as tasks are
      // nested.
      if (const std::coroutine_handle<> next = self.promise().waiter) next.resume();
    }
  };

  /// If a task did not suspend at its start, the compiler would emit its body twice: to start it, and to resume it.
  struct StartAtOnce : std::suspend_always {
    [[gnu::noinline]] void await_suspend(std::coroutine_handle<> self) { self.resume(); }
  };

  StartAtOnce initial_suspend() { return {}; }
  ResumeWaiter final_suspend() noexcept { return {}; }
  void unhandled_exception() { std::abort(); }
};

template <typename T>
struct TaskValue : TaskState {
  std::optional<T> value;
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
};

template <>
struct TaskValue<void> : TaskState {
  void return_void() {}
  void take() {}
};

template <typename T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : TaskValue<T> {  // NOLINT(readability-identifier-naming)
    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool isDone() const { return handle_.promise().is_done; }
  /// The task's error, if it failed. The task must be done, and no other task may be awaiting it.
  const std::optional<Error>& error() const { return handle_.promise().error; }
  /// Moves the result out. The task must be done, and must have no error.
  T take() { return handle_.promise().take(); }

  struct Awaiter {
    promise_type& awaited;

    bool await_ready() const { return awaited.is_done && !awaited.error; }
    template <typename Promise>
    void await_suspend(std::coroutine_handle<Promise> waiter) {
      if (awaited.error) return waiter.promise().fail(std::move(*awaited.error));
      awaited.waiter = waiter;
      awaited.waiter_state = &waiter.promise();
    }
    T await_resume() { return awaited.take(); }
  };
  Awaiter operator co_await() const { return {handle_.promise()}; }

 private:
  explicit Task(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

class [[nodiscard]] Failure : public std::suspend_always {
 public:
  explicit Failure(Error error) : error_(std::move(error)) {}

  template <typename Promise>
  void await_suspend(std::coroutine_handle<Promise> waiter) {
    waiter.promise().fail(std::move(error_));
  }

 private:
  Error error_;
};

/// `co_await fail(…)` does not return.
inline Failure fail(Error error) { return Failure(std::move(error)); }

template <typename... Pieces>
Failure fail(const char* code, const Pieces&... pieces) {
  return fail(makeError(code, pieces...));
}

template <typename T>
Error errorOf(const Result<T>& result) {
  return toError(result.problem());
}
template <typename T>
Error errorOf(const Expected<T>& expected) {
  return expected.error();
}

/// Awaits a `Result` or an `Expected`, which lives to the end of the awaiting expression.
template <typename Outcome>
struct OutcomeAwaiter {
  Outcome& outcome;

  bool await_ready() const { return static_cast<bool>(outcome); }
  template <typename Promise>
  void await_suspend(std::coroutine_handle<Promise> waiter) {
    waiter.promise().fail(errorOf(outcome));
  }
  auto await_resume() { return std::move(*outcome); }
};

template <typename T>
OutcomeAwaiter<Result<T>> operator co_await(Result<T>&& result) {
  return {result};
}

template <typename T>
OutcomeAwaiter<Expected<T>> operator co_await(Expected<T>&& expected) {
  return {expected};
}

/// A value that something outside the tasks delivers later. One task may await it.
template <typename T>
class Deferred {
 public:
  /// The waiting task runs before this returns, and may destroy this object.
  void resolve(T value) {
    value_.emplace(std::move(value));
    if (waiter_) waiter_.resume();
  }

  struct Awaiter {
    Deferred& deferred;

    bool await_ready() const { return deferred.value_.has_value(); }
    void await_suspend(std::coroutine_handle<> waiter) { deferred.waiter_ = waiter; }
    T await_resume() { return std::move(*deferred.value_); }
  };
  Awaiter operator co_await() { return {*this}; }

 private:
  std::optional<T> value_;
  std::coroutine_handle<> waiter_;
};

}  // namespace splatpack
