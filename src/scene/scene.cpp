#include "scene/scene.hpp"

#include <cmath>

#include "core/decimal.hpp"

namespace splatpack {

void warnOfDrift(Context& context, const Drift& drift, std::string_view cause, double noticeable, const char* option,
                 const char* hint) {
  // Every capture has a few splats that are smaller than any grid.
  constexpr double kToleratedShare = 0.01;
  if (drift.count == 0) return;
  const double typical_size = std::exp(drift.log_size_sum / drift.count);
  const bool is_far = drift.farthest_displaced > typical_size || drift.farthest > noticeable;
  if (drift.displaced <= kToleratedShare * drift.count && !is_far) return;
  const auto displaced = static_cast<uint64_t>(drift.displaced);
  const std::string beside =
      displaced > 0
          ? text({", and ", displaced, " of ", static_cast<uint64_t>(drift.count), " by more than their size"})
          : "";
  const Error warning =
      makeError(code::kPrecisionLost, cause, " moves splats by up to ", toDecimal(drift.farthest, 2), beside, ".");
  context.host.warn(withHint(warning, option, hint));
}

Task<> Scene::start() {
  batch_ = std::make_unique<Batch>();
  co_await batch_->open(format.sh_degree, format.columns.size());
  co_await startPass();
  if (!environment) count_ = main->count();
}

Task<> Scene::startPass() {
  passed_ = invalid_count_ = 0;
  is_in_environment_ = is_at_end_ = false;
  rounding_ = {};
  co_await main->start();
  if (environment) co_await environment->start();
}

Task<bool> Scene::nextFromSources() {
  while (!is_at_end_) {
    co_await context.host.pause();
    Source& source = is_in_environment_ ? *environment : *main;
    const bool has_more = co_await source.next(*batch_);
    if (!has_more) {
      is_at_end_ = is_in_environment_ || !environment;
      is_in_environment_ = true;
      continue;
    }
    batch_->finish(rounding_);
    if (!keeps_invalid) invalid_count_ += batch_->sanitize();
    passed_ += batch_->count();
    if (passed_ > count_.value_or(passed_)) break;
    if (batch_->count() > 0) co_return true;
  }
  if (passed_ != count_.value_or(passed_)) co_await fail(code::kReadFailed, "The file changed while it was read.");
  count_ = passed_;
  co_return false;
}

Task<bool> Scene::next() {
  if (replay_) {
    co_await context.host.pause();
    const bool has_more = co_await replay_->next(*batch_);
    if (has_more) {
      batch_->finish(rounding_);
      co_return true;
    }
    replay_.reset();
  }
  co_return co_await nextFromSources();
}

Task<> Scene::survey(std::function<void()> look, uint64_t enough) {
  if (!count_ || main->isInMemory()) enough = UINT64_MAX;
  const bool repeats = enough == UINT64_MAX && main->canRepeat();
  if (repeats) main->expectSecondPass();
  RowStore& store = surveyed_.emplace(context, layout, kMaxHeldBytes);
  while (passed_ < enough) {
    const bool has_more = co_await nextFromSources();
    if (!has_more) break;
    look();
    if (!repeats) co_await store.add(*batch_);
  }
  co_await store.flush();
  replay_.emplace(store, true);
  if (repeats) co_await startPass();
}

Task<> Scene::hold(Source& source, RowStore& store) {
  Drift rounding;
  co_await source.start();
  while (true) {
    co_await context.host.pause();
    const bool has_more = co_await source.next(*batch_);
    if (!has_more) break;
    batch_->finish(rounding);
    co_await store.add(*batch_);
  }
  co_await store.flush();
  warnOfRounding(rounding);
}

Error Scene::cannotBeEmpty(std::string_view type) const {
  Error error = why_empty;
  error.code = code::kInvalidData;
  error.message = text({"There are no splats to write, and ", type, " needs at least one. ", why_empty.message});
  return error;
}

void Scene::warnOfRounding(const Drift& rounding) {
  bool is_wide = false;
  for (size_t i = 0; i < inputs.size(); ++i) is_wide |= inputs.info(i).is_wide;
  warnOfDrift(context, rounding, "Rounding to 32-bit floats", is_wide ? kNoticeableDistance : INFINITY, "",
              "Translate the scene toward its origin, or leave it there and place it when it is drawn.");
}

void Scene::warnAfterPass() {
  warnOfRounding(rounding_);
  if (inputs.hasNormals()) {
    context.warn(code::kDataDropped, "The normals of the PLY (nx, ny, nz) are no part of a splat, and were dropped.");
  }
  if (count_ == 0) context.host.warn(why_empty);
}

}  // namespace splatpack
