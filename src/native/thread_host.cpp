#include "native/thread_host.hpp"

#include "formats/sog/tasks.hpp"
#include "native/compress.hpp"
#include "native/scratch_file.hpp"
#include "ops/simplify_tasks.hpp"
#include "pipeline/pictures.hpp"

namespace splatpack {
namespace {

class NativeBlob final : public Blob {
 public:
  NativeBlob(std::unique_ptr<uint8_t[]> bytes, size_t size, ScratchFile& scratch)
      : Blob(size), bytes_(std::move(bytes)), scratch_(scratch) {}

  Status read(size_t offset, MutableBytes out) const override {
    if (!bytes_) return scratch_.read(place_ + offset, out);
    std::copy_n(bytes_.get() + offset, out.size(), out.data());
    return {};
  }

  Status spill() override {
    const Result<uint64_t> place = scratch_.append({bytes_.get(), size()});
    SPLATPACK_TRY(place);
    place_ = *place;
    bytes_.reset();
    return {};
  }

 private:
  /// Null after the bytes have been spilled to the scratch file.
  std::unique_ptr<uint8_t[]> bytes_;
  ScratchFile& scratch_;
  uint64_t place_ = 0;
};

TaskTable tableOf(std::string_view task) {
  if (task.starts_with("simplify.")) return simplifyTasks();
  return task.starts_with("picture.") ? pictureTasks() : sog::encodingTasks();
}

}  // namespace

TaskHost::Shared::Shared(const std::atomic<bool>* user_cancel)
    : cancel(user_cancel), scratch(std::make_unique<ScratchFile>()) {}
TaskHost::Shared::~Shared() = default;

Result<BlobPtr> TaskHost::keep(Bytes bytes) {
  std::unique_ptr<uint8_t[]> copy(new (std::nothrow) uint8_t[bytes.size()]);
  if (!copy) return Problem{code::kOutOfMemory, "", text({"There is no memory for ", bytes.size(), " bytes."})};
  std::ranges::copy(bytes, copy.get());
  return BlobPtr(std::make_unique<NativeBlob>(std::move(copy), bytes.size(), *shared_.scratch));
}

Task<Blobs> TaskHost::compress(Codec codec, Blobs bytes, Progress progress) {
  Buffer<uint8_t> whole;
  co_await readAll(std::move(bytes), whole);
  const Buffer<uint8_t> packed = co_await compressBytes(codec, whole.span());
  progress.set(1.0);
  Blobs result;
  result.push_back(co_await keep(packed.span()));
  co_return result;
}

Task<Blobs> TaskHost::runTask(const char* name, Blobs arguments, bool /*in_worker*/, Progress progress) {
  TaskHost host(shared_, [&](double done) { progress.set(done); });
  Blobs results = co_await splatpack::runTask(tableOf(name), name, host, std::move(arguments));
  progress.set(1.0);
  co_return results;
}

Task<> TaskHost::pause() {
  if (shared_.has_ended || (shared_.cancel != nullptr && *shared_.cancel))
    co_await fail("cancelled", "The job was cancelled.");
}

void TaskHost::report(const ProgressReport& progress) {
  if (on_progress_) on_progress_(progress.fraction);
}

void ThreadHost::post(Event event) {
  const std::lock_guard lock(mutex_);
  events_.push_back(std::move(event));
  has_event_.notify_one();
}

ThreadHost::Event ThreadHost::takeEvent() {
  std::unique_lock lock(mutex_);
  has_event_.wait(lock, [&] { return !events_.empty(); });
  Event event = std::move(events_.front());
  events_.pop_front();
  return event;
}

Task<Blobs> ThreadHost::runTask(const char* name, Blobs arguments, bool in_worker, Progress progress) {
  if (!in_worker) co_return co_await TaskHost::runTask(name, std::move(arguments), false, progress);
  // The thread may use this frame, since `finish` joins it before the job is destroyed.
  std::optional<Error> error;
  Blobs results;
  Deferred<bool> ended;
  const auto thread = threads_.emplace(threads_.end(), [&] {
    TaskHost host(shared_, [&](double done) { post([&progress, done] { progress.set(done); }); });
    Task<Blobs> task = splatpack::runTask(tableOf(name), name, host, std::move(arguments));
    error = task.error();
    if (!error) results = task.take();
    post([&] { ended.resolve(true); });
  });
  co_await ended;
  thread->join();
  threads_.erase(thread);
  if (error) co_await fail(*error);
  progress.set(1.0);
  co_return results;
}

Task<> ThreadHost::pause() {
  co_await TaskHost::pause();
  if (threads_.empty()) co_return;
  // Let the queued events run first, so that a finished thread frees its slot for the next task.
  Deferred<bool> resumed;
  post([&] { resumed.resolve(true); });
  co_await resumed;
}

}  // namespace splatpack
