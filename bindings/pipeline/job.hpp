#pragma once

#include "js_host.hpp"

namespace splatpack::bindings {

/// One run of the pipeline, or of one of its tasks. js/convert/job.ts drives it, and deleting it cancels it.
class Job {
 public:
  Job(val js, size_t workers) : js(js), host(std::move(js)), context(host, workers) {}

  val js;
  JsHost host;
  Context context;

  void start(Task<val> work) { work_.emplace(std::move(work)); }

  /// Undefined until it has ended, and then `{ value }` or `{ problem }`.
  val outcome() {
    if (!work_->isDone()) return val::undefined();
    val ended = val::object();
    ended.set(work_->error() ? "problem" : "value", work_->error() ? JsHost::toValue(*work_->error()) : work_->take());
    return ended;
  }

 private:
  std::optional<Task<val>> work_;
};

inline Task<val> runJsTask(TaskTable table, Job& job, val request) {
  Blobs arguments = job.host.toBlobs(request["blobs"]);
  co_return JsHost::transferToJs(
      co_await runTask(table, as<std::string>(request["name"]), job.host, std::move(arguments)));
}

/// Binds `Job`. `kStart` starts the work that a request's `job` property names.
template <Task<val> (*kStart)(Job&, val)>
void bindJob() {
  using emscripten::optional_override;
  emscripten::class_<Job>("Job")
      .constructor<val, size_t>()
      .function("start", optional_override([](Job& job, val request) { job.start(kStart(job, std::move(request))); }))
      .function("settle", optional_override(
                              [](Job& job, uint32_t call, val result) { job.host.settle(call, std::move(result)); }))
      .function("advance",
                optional_override([](Job& job, uint32_t call, double done) { job.host.advance(call, done); }))
      .function("outcome", &Job::outcome);
}

}  // namespace splatpack::bindings
