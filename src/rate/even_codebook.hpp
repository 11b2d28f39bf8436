#pragma once

#include <array>
#include <vector>

#include "rate/channel.hpp"

namespace splatpack::rate {

/// 256 rising values. The middle ones are evenly spaced, so that equal differences of codes mean equal differences of
/// values and prediction works. A few at each end spread out to reach outliers. All have short decimals.
class EvenCodebook {
 public:
  using Values = std::array<float, 256>;

  /// The values from `low` to `high` get even steps, of at least `min_step`. Those from `min` to `max` are reached.
  struct Range {
    float min, low, high, max, min_step;
  };

  EvenCodebook() = default;
  explicit EvenCodebook(const Range& range);

  const Values& values() const { return values_; }
  float operator[](int code) const { return values_[code]; }
  /// For a value whose error is `weight · distance²` bits.
  Wanted wanted(float value, float weight) const;

 private:
  Values values_{};
  float inverse_step_ = 1;
};

/// The value that this share of some values is under. It sorts them. There must be at least one.
float quantileOf(std::vector<float>& values, double share);

}  // namespace splatpack::rate
