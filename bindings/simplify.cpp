// The tasks of simplifying, of finding floaters and of making levels.
#include "ops/simplify_tasks.hpp"
#include "pipeline/job.hpp"

namespace splatpack::bindings {
namespace {

Task<val> startWork(Job& job, val given) { return runJsTask(simplifyTasks(), job, std::move(given)); }

}  // namespace

EMSCRIPTEN_BINDINGS(simplify) { bindJob<startWork>(); }

}  // namespace splatpack::bindings
