#include "rate/even_codebook.hpp"

namespace splatpack::rate {
namespace {

constexpr int kMiddle = 128;
/// The codes within this distance of the middle are evenly spaced.
constexpr int kEvenReach = 111;

}  // namespace

EvenCodebook::EvenCodebook(const Range& range) {
  // The step is `digits / power`, with one or two digits. Dividing last gives floats that have short decimals.
  const double wanted = std::max({(double{range.high} - range.low) / (2 * kEvenReach), double{range.min_step}, 0.001});
  double power = 1;
  while (wanted * power < 1.99) power *= 10;
  const double digits = std::ceil(wanted * power - 0.001);
  const double step = digits / power;
  inverse_step_ = static_cast<float>(1 / step);
  const double middle = std::round(0.5 * (double{range.low} + range.high) / step);

  for (int code = 0; code < static_cast<int>(values_.size()); ++code) {
    const int side = code < kMiddle ? -1 : 1;
    const int distance = std::abs(code - kMiddle);
    double steps = distance;
    if (distance > kEvenReach) {
      const int tail_codes = (side < 0 ? kMiddle : kMiddle - 1) - kEvenReach;
      const double tail_steps = side * ((side < 0 ? range.min : range.max) / step - middle) - kEvenReach;
      const double share = static_cast<double>(distance - kEvenReach) / tail_codes;
      steps += std::round(std::max(0.0, tail_steps - tail_codes) * share * share * share);
    }
    values_[code] = static_cast<float>((middle + side * steps) * digits / power);
  }
}

Wanted EvenCodebook::wanted(float value, float weight) const {
  const float offset = (value - values_[kMiddle]) * inverse_step_;
  if (std::abs(offset) <= kEvenReach) return {kMiddle + offset, weight / (inverse_step_ * inverse_step_)};
  const auto above = std::upper_bound(values_.begin() + 1, values_.end() - 1, value);
  const float step = above[0] - above[-1];
  return {static_cast<float>(above - values_.begin()) - (*above - value) / step, weight * step * step};
}

float quantileOf(std::vector<float>& values, double share) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(std::round(share * static_cast<double>(values.size() - 1)))];
}

}  // namespace splatpack::rate
