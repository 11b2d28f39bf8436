#include "ops/floaters.hpp"

#include "ops/simplify_tasks.hpp"

namespace splatpack {
namespace {

class DropFloaters final : public StoreOperation {
 public:
  DropFloaters(Context& context, float strength, std::string_view axes)
      : context_(context),
        strength_(strength),
        axes_{axes[0], axes[1], axes[2]},
        progress_(context.progress.addWork(4)) {}

  void prepare(uint64_t max_count) override {
    // With fewer splats, a worker would take longer to start than the work takes.
    constexpr uint64_t kMinForWorker = 50'000;
    workers_ = max_count >= kMinForWorker ? 1 : 0;
    context_.useWorkers("simplify", workers_);
  }

  Task<> run(RowStore& store) override {
    context_.useWorkers("simplify", workers_);
    const uint64_t count = store.count();
    co_await drop(store, "simplify.findFloaters", [&]() -> Task<Blobs> {
      Blobs arguments = co_await context_.message(strength_);
      moveAll(co_await listVisiblePoints(context_, store), arguments);
      co_return arguments;
    });
    // The search for haze holds the whole scene in memory. A scene larger than this is unlikely to be an object.
    constexpr uint64_t kMaxSplatsForHaze = 4'000'000;
    if (store.count() <= kMaxSplatsForHaze) {
      co_await drop(store, "simplify.findHaze", [&]() -> Task<Blobs> {
        const HazeArguments given{store.layout().base(), axes_, strength_};
        Blobs arguments = co_await context_.message(given);
        const Extents whole(1, Extent{0, store.count()});
        moveAll(co_await store.copyPages(whole, given.layout), arguments);
        co_return arguments;
      });
    } else {
      progress_.part(0.5).set(1.0);
    }
    if (store.count() == count) co_return;
    context_.warn(code::kFloatersDropped, count - store.count(), " of ", count,
                  " splats were floaters, and were dropped.");
  }

 private:
  /// Runs a task that returns row indices in increasing order, and drops those rows.
  Task<> drop(RowStore& store, const char* task, std::function<Task<Blobs>()> make_arguments) {
    Blobs results = co_await context_.run(task, progress_.part(0.5), std::move(make_arguments));
    Buffer<uint32_t> floaters;
    co_await readAll(std::move(results), floaters);
    if (floaters.size() == 0) co_return;
    size_t dropped = 0;
    co_await keepRows(store, [&](uint64_t index, const uint8_t* /*row*/) {
      const bool is_floater = dropped < floaters.size() && floaters[dropped] == index;
      dropped += is_floater;
      return !is_floater;
    });
  }

  Context& context_;
  float strength_;
  std::array<char, 3> axes_;
  Progress progress_;
  size_t workers_ = 0;
};

}  // namespace

std::unique_ptr<StoreOperation> makeDropFloaters(Context& context, const step::DropFloaters& step,
                                                 std::string_view axes) {
  return std::make_unique<DropFloaters>(context, step.strength, axes);
}

}  // namespace splatpack
