#include "scene/scene.hpp"

#include <cmath>

#include "core/decimal.hpp"

namespace splatpack {

std::optional<Error> describeDrift(const Drift& drift, std::string_view cause, double noticeable) {
  // Every capture has a few splats that are smaller than any grid.
  constexpr double kToleratedShare = 0.01;
  if (drift.count == 0) return std::nullopt;
  const bool is_far = drift.farthest_displaced > drift.typicalSize() || drift.farthest > noticeable;
  if (drift.displaced <= kToleratedShare * drift.count && !is_far && !isVisibleDrift(drift)) return std::nullopt;
  const auto displaced = static_cast<uint64_t>(drift.displaced);
  const std::string beside =
      displaced > 0
          ? text({", and ", displaced, " of ", static_cast<uint64_t>(drift.count), " by more than their size"})
          : "";
  return makeError(code::kPrecisionLost, cause, " moves splats by up to ", toDecimal(drift.farthest, 2), beside, ".");
}

bool isVisibleDrift(const Drift& drift) {
  // Drift is visible if most splats moved by a good part of their size, or if some moved very far.
  constexpr double kMaxFarShare = 0.005;
  constexpr double kFarSizes = 16;
  if (drift.slightly_displaced > drift.count / 2) return true;
  return drift.displaced > kMaxFarShare * drift.count && drift.farthest_displaced > kFarSizes * drift.typicalSize();
}

Task<> Scene::refuseLoss(Error warning) {
  if (allows_loss) co_return context.host.warn(warning);
  warning.code = code::kVisibleLoss;
  warning.message += ' ' + warning.hint;
  co_await fail(withHint(std::move(warning), "allowLoss", "To continue anyway, set allowLoss."));
}

Task<> Scene::start() {
  batch_ = std::make_unique<Batch>();
  co_await batch_->open(format.sh_degree, format.columns.size());
  co_await startPass();
  if (!environment) count_ = main->count();
}

Task<> Scene::startPass() {
  passed_ = invalid_count_ = limited_count_ = 0;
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
    if (may_exceed_full_opacity) peak_opacity_ = std::max(peak_opacity_, batch_->peakOpacity());
    passed_ += batch_->count();
    if (passed_ > count_.value_or(passed_)) break;
    if (batch_->count() > 0) co_return true;
  }
  if (passed_ != count_.value_or(passed_)) co_await fail(code::kReadFailed, "The file changed while it was read.");
  count_ = passed_;
  co_return false;
}

Task<bool> Scene::next() {
  const bool has_more = co_await nextUnlimited();
  if (has_more && peak_opacity_ > max_opacity) limited_count_ += batch_->limitOpacity(max_opacity);
  if (has_more && clamp_error) {
    for (const Block& block : batch_->blocks()) clamp_error->add(block);
  }
  co_return has_more;
}

Task<bool> Scene::nextUnlimited() {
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

Task<> Scene::prepass(std::function<void()> on_batch, uint64_t enough) {
  if (!count_ || main->isInMemory()) enough = UINT64_MAX;
  const bool repeats = enough == UINT64_MAX && main->canRepeat();
  if (repeats) main->expectSecondPass();
  RowStore& store = prepass_rows_.emplace(context, layout, kMaxHeldBytes);
  while (passed_ < enough) {
    const bool has_more = co_await nextFromSources();
    if (!has_more) break;
    on_batch();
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
  co_await reportRounding(rounding);
}

Error Scene::cannotBeEmpty(std::string_view type) const {
  Error error = empty_error;
  error.code = code::kInvalidData;
  error.message = text({"There are no splats to write, and ", type, " needs at least one. ", empty_error.message});
  return error;
}

Task<> Scene::reportRounding(const Drift& rounding) {
  const double noticeable = inputs.any(&InputInfo::has_double_positions) ? kNoticeableDistance : INFINITY;
  const std::optional<Error> drift = describeDrift(rounding, "Rounding to 32-bit floats", noticeable);
  if (!drift) co_return;
  const Error warning =
      withHint(*drift, "", "Translate the scene toward its origin, or leave it there and place it when it is drawn.");
  if (isVisibleDrift(rounding)) {
    co_await refuseLoss(warning);
  } else {
    context.host.warn(warning);
  }
}

Task<> Scene::reportPass() {
  if (!keeps_doubles) co_await reportRounding(rounding_);
  if (inputs.hasNormals()) {
    context.warn(code::kDataDropped, "The normals of the PLY (nx, ny, nz) are not part of a splat, and were dropped.");
  }
  if (count_ == 0) context.host.warn(empty_error);
}

}  // namespace splatpack
