#pragma once

#include <deque>

#include "core/buffer.hpp"
#include "scene/host.hpp"

namespace splatpack {

/// What all parts of one job share: the host, the progress, and the queue for the host's workers.
class Context {
 public:
  /// The host can run `workers` tasks at once on other threads.
  explicit Context(Host& host, size_t workers = 0)
      : host(host), progress([&host](const ProgressReport& report) { host.report(report); }), workers_(workers) {}

  Host& host;
  ProgressTree progress;

  /// Sends the next tasks, which are those of `module`, to at most `max_workers` of the host's workers. With none, they
  /// run on this thread.
  void useWorkers(const char* module, size_t max_workers) {
    workers_in_use_ = std::min(workers_, max_workers);
    if (workers_in_use_ > 0) host.prepareWorkers(module, workers_in_use_);
  }
  /// How many tasks run at once.
  size_t concurrency() const { return std::max<size_t>(1, workers_in_use_); }

  /// Runs a task when a worker is free. Its arguments are built only then, so that waiting tasks take no memory.
  Task<Blobs> run(const char* name, Progress part, std::function<Task<Blobs>()> make_arguments);

  /// Calls `start(i)` for each index, and `finish(i, result)` in the same order. A few tasks start ahead of the awaited
  /// one, so that a slow task does not leave workers idle.
  Task<> forEach(size_t count, std::function<Task<Blobs>(size_t)> start, std::function<Task<>(size_t, Blobs)> finish);

  /// Calls `work(first, size)` for runs of at most `step` of `count` items, and pauses before each.
  Task<> inSteps(size_t count, size_t step, std::function<void(size_t, size_t)> work);

  /// Works like `inSteps`, and makes a blob of each run. `fill(first, size, out)` writes `item_bytes` for each item,
  /// and may overrun by up to four items.
  Task<Blobs> keepInSteps(size_t count, size_t step, size_t item_bytes,
                          std::function<void(size_t, size_t, uint8_t*)> fill);

  /// A blob with one value, as the first of a task's arguments or results.
  template <typename T>
  Result<Blobs> message(const T& value) {
    Blobs blobs;
    SPLATPACK_TRY(append(blobs, bytesOfValue(value)));
    return blobs;
  }
  Status append(Blobs& blobs, Bytes bytes);

  Task<> write(std::string path, Bytes bytes);

  template <typename... Pieces>
  void warn(const char* code, const Pieces&... pieces) {
    host.warn(makeError(code, pieces...));
  }

 private:
  size_t workers_;
  size_t workers_in_use_ = 0;
  size_t busy_ = 0;
  std::deque<Deferred<bool>*> waiting_;
};

/// A task that a host may run on any thread. It needs only its arguments, and gives the same result wherever it runs.
struct TaskEntry {
  const char* name;
  Task<Blobs> (*run)(Context& context, Blobs arguments, Progress progress);
};
using TaskTable = std::span<const TaskEntry>;

/// Runs a task of a table with the host that was made for it.
Task<Blobs> runTask(TaskTable table, std::string name, Host& host, Blobs arguments);

/// Removes the first blob, or the first `count`.
BlobPtr takeFirst(Blobs& blobs);
Blobs takeFirst(Blobs& blobs, size_t count);
void moveAll(Blobs from, Blobs& to);
uint64_t totalSize(const Blobs& blobs);

/// Copies the blobs, one after another, and frees them.
Status readAll(Blobs blobs, uint8_t* out);

template <typename T>
Status readAll(Blobs blobs, Buffer<T>& values) {
  SPLATPACK_TRY(values.allocate(totalSize(blobs) / sizeof(T)));
  return readAll(std::move(blobs), asBytes(values.span()).data());
}

/// Removes the value that `Context::message` put first.
template <typename T>
Result<T> takeValue(Blobs& blobs) {
  T value{};
  SPLATPACK_TRY(takeFirst(blobs)->read(0, asBytes(std::span(&value, 1))));
  return value;
}

}  // namespace splatpack
