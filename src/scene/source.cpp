#include "scene/source.hpp"

#include <algorithm>

namespace splatpack {
namespace {

class Concatenation final : public Source {
 public:
  explicit Concatenation(std::vector<SourcePtr> sources) : sources_(std::move(sources)) {
    axes = sources_[0]->axes;
    for (const SourcePtr& source : sources_) max_count += source->max_count;
  }

  std::optional<uint64_t> count() const override {
    uint64_t total = 0;
    for (const SourcePtr& source : sources_) {
      if (!source->count()) return std::nullopt;
      total += *source->count();
    }
    return total;
  }

  bool canRepeat() const override { return std::ranges::all_of(sources_, &Source::canRepeat); }

  bool isInMemory() const override { return std::ranges::all_of(sources_, &Source::isInMemory); }

  void expectSecondPass() override {
    for (const SourcePtr& source : sources_) source->expectSecondPass();
  }

  Task<> start() override {
    current_ = 0;
    for (const SourcePtr& source : sources_) co_await source->start();
  }

  Task<bool> next(Batch& batch) override {
    for (; current_ < sources_.size(); ++current_) {
      const bool has_more = co_await sources_[current_]->next(batch);
      batch.input = current_;
      if (has_more) co_return true;
    }
    co_return false;
  }

 private:
  std::vector<SourcePtr> sources_;
  size_t current_ = 0;
};

}  // namespace

SourcePtr concatenate(std::vector<SourcePtr> sources) { return std::make_unique<Concatenation>(std::move(sources)); }

Result<bool> RowReader::next(Batch& batch) {
  const auto count = static_cast<size_t>(std::min<uint64_t>(Batch::kCapacity, store_->count() - done_));
  if (count == 0) return false;
  if (done_ == 0) SPLATPACK_TRY(rows_.allocate((count + 4) * store_->layout().bytes()));
  SPLATPACK_TRY(store_->read(done_, count, rows_.data()));
  readRows(rows_.data(), count, store_->layout(), batch);
  done_ += count;
  if (frees_) store_->freeBefore(done_);
  return true;
}

}  // namespace splatpack
