#include "ops/floaters.hpp"

namespace splatpack {
namespace {

class DropFloaters final : public StoreOperation {
 public:
  DropFloaters(Context& context, float strength)
      : context_(context), strength_(strength), progress_(context.progress.addWork(2)) {}

  void prepare(uint64_t max_count) override {
    // With fewer splats, a worker would take longer to start than the work takes.
    constexpr uint64_t kMinForWorker = 50'000;
    workers_ = max_count >= kMinForWorker ? 1 : 0;
    context_.useWorkers("simplify", workers_);
  }

  Task<> run(RowStore& store) override {
    context_.useWorkers("simplify", workers_);
    const auto make_arguments = [&]() -> Task<Blobs> {
      Blobs arguments = co_await context_.message(strength_);
      moveAll(co_await listVisiblePoints(context_, store), arguments);
      co_return arguments;
    };
    Blobs results = co_await context_.run("simplify.findFloaters", progress_, make_arguments);
    Buffer<uint32_t> floaters;
    co_await readAll(std::move(results), floaters);
    if (floaters.size() == 0) co_return;

    context_.warn(code::kFloatersDropped, floaters.size(), " of ", store.count(),
                  " splats were floaters, and were dropped.");
    size_t dropped = 0;
    co_await keepRows(store, [&](uint64_t index, const uint8_t* /*row*/) {
      const bool is_floater = dropped < floaters.size() && floaters[dropped] == index;
      dropped += is_floater;
      return !is_floater;
    });
  }

 private:
  Context& context_;
  float strength_;
  Progress progress_;
  size_t workers_ = 0;
};

}  // namespace

std::unique_ptr<StoreOperation> makeDropFloaters(Context& context, const step::DropFloaters& step) {
  return std::make_unique<DropFloaters>(context, step.strength);
}

}  // namespace splatpack
