#pragma once

#include <optional>
#include <vector>

#include "rate/sensitivity.hpp"

namespace splatpack::rate {

/// Which splats are worth their bits: those whose removal costs at least `min_bits` times the price, and always one.
Status listKept(std::span<const Sensitivity> sensitivities, float price, float min_bits, Buffer<uint32_t>& ids);

/// A bound on a file: on its bytes, or on its mean squared error.
struct Bound {
  enum Measure { kBytes, kError };

  Measure measure = kBytes;
  double limit = 0;
  /// A result is good if it lies under the limit by at most this share of it.
  double tolerance = 0;
};

/// Finds the price at which a file just keeps within a bound. The real measure is nearly a linear function of an
/// estimate from the sensitivities, so the secant method on that estimate takes only a few trials.
class PriceSearch {
 public:
  /// `min_bits` is that of `listKept`. `correction` is a guess at the real measure divided by the estimate.
  PriceSearch(std::span<const Sensitivity> sensitivities, float min_bits, const Bound& bound, double correction);

  /// The price to try next.
  float price() const { return price_; }
  /// Takes the measure that this price gave. Returns whether it is the best so far: the highest within the bound or,
  /// while none is within it, the lowest.
  bool record(double measure);
  /// Whether the best trial is good, or no other price will do better.
  bool isDone() const { return is_done_; }
  bool hasMetBound() const { return within_.has_value(); }
  bool isGood() const { return within_ && within_->measure >= bound_.limit * (1 - bound_.tolerance); }
  /// For a later search on a similar scene.
  double correction() const { return last_->measure / last_->estimate; }

 private:
  struct Trial {
    double estimate, measure;
  };

  double estimate(double price) const;
  double aim() const { return bound_.limit * (1 - 0.5 * bound_.tolerance); }
  double nextEstimate(const Trial& trial) const;
  void choosePrice(double wanted_estimate);

  /// The removal errors of a sample of the splats, and how many splats each stands for.
  std::vector<float> removals_;
  double splats_for_sample_ = 1;
  float min_bits_;
  Bound bound_;
  double min_price_ = 0;
  double max_price_ = 0;
  float price_ = 0;
  int trials_ = 0;
  bool is_done_ = false;
  /// The last trial, and those nearest to the limit on each side of it.
  std::optional<Trial> last_, within_, beyond_;
};

}  // namespace splatpack::rate
