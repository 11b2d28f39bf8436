#include "rate/price_search.hpp"

#include <algorithm>
#include <cmath>

namespace splatpack::rate {
namespace {

constexpr size_t kSampleSize = 4096;
/// Once the bound has been met, the search ends after this many trials. Only a tiny file, whose size changes in steps,
/// needs them all.
constexpr int kMaxTrials = 12;

bool isLessRemoval(const Sensitivity& a, const Sensitivity& b) { return a.removal < b.removal; }

}  // namespace

Status listKept(std::span<const Sensitivity> sensitivities, float price, float min_bits, Buffer<uint32_t>& ids) {
  SPLATPACK_TRY(ids.allocate(sensitivities.size()));
  size_t count = 0;
  for (uint32_t id = 0; id < sensitivities.size(); ++id) {
    ids[count] = id;
    count += sensitivities[id].removal >= min_bits * price;
  }
  if (count == 0) ids[count++] = std::ranges::max_element(sensitivities, isLessRemoval) - sensitivities.begin();
  ids.shorten(count);
  return {};
}

PriceSearch::PriceSearch(std::span<const Sensitivity> sensitivities, float min_bits, const Bound& bound,
                         double correction)
    : min_bits_(min_bits), bound_(bound) {
  const size_t stride = sensitivities.size() / kSampleSize | 1;
  for (size_t i = 0; i < sensitivities.size(); i += stride) removals_.push_back(sensitivities[i].removal);
  splats_for_sample_ = static_cast<double>(sensitivities.size()) / static_cast<double>(removals_.size());
  // At the lowest price, values are as exact as the format allows. At the highest, one splat is left.
  min_price_ = 1e-7 * totalRemoval(sensitivities) / static_cast<double>(sensitivities.size());
  max_price_ = 2.0 * std::ranges::max(sensitivities, isLessRemoval).removal / min_bits;
  choosePrice(aim() / correction);
}

double PriceSearch::estimate(double price) const {
  // A splat has about 13 values that matter. Each takes half a bit more for each doubling of its sensitivity, and has
  // an error of about the price.
  constexpr double kValues = 13;
  double sum = 0;
  for (const float removal : removals_) {
    const double bits = removal / price;
    if (bound_.measure == Bound::kError) {
      sum += bits >= min_bits_ ? std::min(kValues, bits) * price : removal;
    } else if (bits >= min_bits_) {
      sum += (16 + 0.5 * kValues * std::log2(1 + bits / 8)) / 8;
    }
  }
  // The second term keeps the estimate strictly monotonic after the whole sample has been pruned.
  const double share = price / max_price_;
  const double rest = bound_.measure == Bound::kError ? 0.1 * sum * share : -8 * std::log(0.5 * share);
  return sum * splats_for_sample_ + rest;
}

void PriceSearch::choosePrice(double wanted_estimate) {
  // The estimate is lowest at `safe`.
  const bool is_bytes = bound_.measure == Bound::kBytes;
  const double safe = is_bytes ? max_price_ : min_price_;
  const double bold = is_bytes ? min_price_ : max_price_;
  double low = safe;
  double high = bold;
  for (int round = 0; round < 24; ++round) {
    const double middle = std::sqrt(low * high);
    (estimate(middle) <= wanted_estimate ? low : high) = middle;
  }
  price_ = static_cast<float>(high == bold ? bold : low);
}

double PriceSearch::nextEstimate(const Trial& trial) const {
  if (within_ && beyond_) {
    const double share = (aim() - within_->measure) / (beyond_->measure - within_->measure);
    // False position can creep toward one end, so later trials keep nearer to the middle.
    const double margin = trials_ < 4 ? 0.02 : 0.25;
    return std::lerp(within_->estimate, beyond_->estimate, std::clamp(share, margin, 1 - margin));
  }
  const double proportional = trial.estimate / trial.measure;
  if (!last_) return aim() * proportional;
  // Where the measure hardly responds, each step is longer than the last, so that the end of the range is soon reached.
  const double secant = (trial.estimate - last_->estimate) / (trial.measure - last_->measure);
  const double longest = proportional * std::exp2(trials_);
  const double slope = secant > 0 ? std::clamp(secant, 0.3 * proportional, longest) : longest;
  return trial.estimate + (aim() - trial.measure) * slope;
}

bool PriceSearch::record(double measure) {
  const Trial trial{estimate(price_), std::max(measure, 1e-12)};
  const bool is_within = measure <= bound_.limit;
  std::optional<Trial>& side = is_within ? within_ : beyond_;
  const bool is_nearer = !side || (is_within ? trial.measure >= side->measure : trial.measure <= side->measure);
  const bool is_best = is_nearer && (is_within || !within_);
  // The measure is noisy, but the bracket must shrink.
  side = Trial{trial.estimate, is_nearer ? trial.measure : side->measure};
  ++trials_;

  const float tried = price_;
  choosePrice(nextEstimate(trial));
  last_ = trial;
  const bool is_at_safe_end = tried == static_cast<float>(bound_.measure == Bound::kBytes ? max_price_ : min_price_);
  is_done_ = within_ ? isGood() || price_ == tried || trials_ >= kMaxTrials : is_at_safe_end;
  if (!within_ && trials_ >= kMaxTrials) choosePrice(0);
  return is_best;
}

}  // namespace splatpack::rate
