#include "scene/context.hpp"

#include <algorithm>
#include <iterator>

namespace splatpack {

Task<Blobs> Context::run(const char* name, Progress part, std::function<Task<Blobs>()> make_arguments) {
  if (busy_ < concurrency()) {
    ++busy_;
  } else {
    Deferred<bool> slot_free;
    waiting_.push_back(&slot_free);
    co_await slot_free;
  }
  Blobs arguments = co_await make_arguments();
  Blobs results = co_await host.runTask(name, std::move(arguments), workers_in_use_ > 0, part);
  // A task that fails never gets here, and keeps its slot. That is harmless, since the whole job then ends.
  if (waiting_.empty()) {
    --busy_;
  } else {
    Deferred<bool>* next = waiting_.front();
    waiting_.pop_front();
    next->resolve(true);
  }
  co_return results;
}

Task<> Context::forEach(size_t count, std::function<Task<Blobs>(size_t)> start,
                        std::function<Task<>(size_t, Blobs)> finish) {
  const size_t max_started = concurrency() > 1 ? 3 * concurrency() : 1;
  std::deque<Task<Blobs>> started;
  for (size_t index = 0; index < count; ++index) {
    while (started.size() < std::min(max_started, count - index)) started.push_back(start(index + started.size()));
    Blobs results = co_await started.front();
    started.pop_front();
    co_await finish(index, std::move(results));
  }
}

Task<> Context::inSteps(size_t count, size_t step, std::function<void(size_t, size_t)> work) {
  for (size_t first = 0; first < count; first += step) {
    co_await host.pause();
    work(first, std::min(step, count - first));
  }
}

Task<Blobs> Context::keepInSteps(size_t count, size_t step, size_t item_bytes,
                                 std::function<void(size_t, size_t, uint8_t*)> fill) {
  constexpr size_t kSpareItems = 4;
  Buffer<uint8_t> window;
  co_await window.allocate((std::min(step, count) + kSpareItems) * item_bytes);
  Blobs blobs;
  for (size_t first = 0; first < count; first += step) {
    co_await host.pause();
    const size_t size = std::min(step, count - first);
    fill(first, size, window.data());
    co_await append(blobs, window.span().first(size * item_bytes));
  }
  co_return blobs;
}

Status Context::append(Blobs& blobs, Bytes bytes) {
  Result<BlobPtr> blob = host.keep(bytes);
  SPLATPACK_TRY(blob);
  blobs.push_back(std::move(*blob));
  return {};
}

Task<> Context::write(std::string path, Bytes bytes) {
  Blobs blobs;
  co_await append(blobs, bytes);
  co_await host.write(std::move(path), std::move(blobs));
}

Task<Blobs> runTask(TaskTable table, std::string name, Host& host, Blobs arguments) {
  const auto entry = std::ranges::find_if(table, [&](const TaskEntry& one) { return one.name == name; });
  if (entry == table.end()) std::abort();
  Context context(host);
  co_return co_await entry->run(context, std::move(arguments), context.progress.addWork(1));
}

BlobPtr takeFirst(Blobs& blobs) { return std::move(takeFirst(blobs, 1)[0]); }

Blobs takeFirst(Blobs& blobs, size_t count) {
  const auto end = blobs.begin() + static_cast<ptrdiff_t>(count);
  Blobs first(std::make_move_iterator(blobs.begin()), std::make_move_iterator(end));
  blobs.erase(blobs.begin(), end);
  return first;
}

void moveAll(Blobs from, Blobs& to) { std::ranges::move(from, std::back_inserter(to)); }

uint64_t totalSize(const Blobs& blobs) {
  uint64_t size = 0;
  for (const BlobPtr& blob : blobs) size += blob->size();
  return size;
}

Status readAll(Blobs blobs, uint8_t* out) {
  for (BlobPtr& blob : blobs) {
    SPLATPACK_TRY(blob->read(0, {out, blob->size()}));
    out += blob->size();
    blob.reset();
  }
  return {};
}

}  // namespace splatpack
