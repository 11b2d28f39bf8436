#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

#include "scene/context.hpp"

namespace splatpack {

class ScratchFile;

/// The native host, without inputs and outputs. It runs each task to its end on the calling thread.
class TaskHost : public Host {
 public:
  /// What the hosts of one job share, on all its threads.
  struct Shared {
    explicit Shared(const std::atomic<bool>* user_cancel);
    ~Shared();

    const std::atomic<bool>* cancel;
    std::atomic<bool> has_ended = false;
    std::unique_ptr<ScratchFile> scratch;
  };

  TaskHost(Shared& shared, std::function<void(double)> on_progress)
      : shared_(shared), on_progress_(std::move(on_progress)) {}

  // No task opens or writes a file, or warns.
  Task<std::unique_ptr<Reader>> open(size_t /*input*/, LevelChoice /*level*/, int /*pass*/) override { std::abort(); }
  Task<> write(std::string /*path*/, Blobs /*bytes*/) override { std::abort(); }
  void warn(const Error& /*warning*/) override { std::abort(); }

  Result<BlobPtr> keep(Bytes bytes) override;
  Task<Blobs> compress(Codec codec, Blobs bytes, Progress progress) override;
  Task<Blobs> runTask(const char* name, Blobs arguments, bool in_worker, Progress progress) override;
  Task<> pause() override;
  void report(const ProgressReport& progress) override;

 protected:
  Shared& shared_;

 private:
  std::function<void(double)> on_progress_;
};

/// The host of a job's coordinator. It starts a thread for each task that should run in a worker.
class ThreadHost : public TaskHost {
 public:
  using TaskHost::TaskHost;

  Task<Blobs> runTask(const char* name, Blobs arguments, bool in_worker, Progress progress) override;
  Task<> pause() override;

  /// Resumes a job until it has ended, and then ends its threads.
  template <typename T>
  Expected<T> finish(Task<T> job) {
    while (!job.isDone()) takeEvent()();
    shared_.has_ended = true;
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
    events_.clear();
    if (job.error()) return *job.error();
    return job.take();
  }

 private:
  /// Events are posted from any thread, and run on the coordinator's.
  using Event = std::function<void()>;
  void post(Event event);
  Event takeEvent();

  std::mutex mutex_;
  std::condition_variable has_event_;
  std::deque<Event> events_;
  std::list<std::thread> threads_;
};

}  // namespace splatpack
