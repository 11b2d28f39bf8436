#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

// Entropy-constrained scalar quantisation: each value takes the code with the least `error / price + bits`.
namespace splatpack::rate {

/// What each byte of one stream costs under a prefix code, which is learnt from the bytes that were chosen.
class Channel {
 public:
  /// Before anything has been learnt, a multiple of 2ⁿ costs n bits less. So the choices of splats that need different
  /// precisions gather on nested grids, which learning then keeps cheap.
  Channel() {
    for (uint32_t byte = 0; byte < kSize; ++byte) bits_[byte] = static_cast<float>(8 - std::countr_zero(byte | kSize));
  }

  /// Both take the difference between a code and its prediction.
  float bits(int residual) const { return bits_[residual & (kSize - 1)]; }
  void count(int residual) { ++counts_[residual & (kSize - 1)]; }

  /// Sets the costs from the counts, and clears those.
  void learn() {
    constexpr double kUnseenCount = 0.2;
    double total = kUnseenCount * kSize;
    for (const uint32_t count : counts_) total += count;
    for (uint32_t byte = 0; byte < kSize; ++byte) {
      bits_[byte] = static_cast<float>(std::log2(total / (counts_[byte] + kUnseenCount)));
    }
    counts_ = {};
  }

 private:
  static constexpr uint32_t kSize = 256;

  std::array<float, kSize> bits_;
  std::array<uint32_t, kSize> counts_{};
};

/// A value that is to be rounded.
struct Wanted {
  /// The code that would be exact, if codes could be fractions.
  float code;
  /// The error of being one code away, in bits.
  float weight;
};

/// The uniform step that is best for a value whose error is `weight · distance²` bits. It balances that error, which
/// averages `weight · step² / 12`, against the `log2(step)` bits that the step saves.
inline float bestStep(float weight) { return std::sqrt(8.66F / std::max(weight, 1e-12F)); }

/// The power of two that is nearest to a step, as its exponent.
inline int nearestShift(float step) { return static_cast<int>(std::bit_cast<uint32_t>(step * 1.4142F) >> 23) - 127; }

/// Returns the code from 0 to `max_code` with the least `cost(code)`. The candidates are the two neighbours of the
/// wanted code on each of three grids round its best step, which all pass through `predicted`.
template <typename Cost>
int chooseCode(Wanted wanted, int predicted, int max_code, int max_shift, const Cost& cost) {
  const int finest = std::clamp(nearestShift(bestStep(wanted.weight)) - 1, 0, max_shift);
  // The order of the arguments turns a NaN into zero.
  const int residual =
      static_cast<int>(std::min(std::max(0.0F, wanted.code), static_cast<float>(max_code))) - predicted;
  int best = std::clamp(predicted + residual, 0, max_code);
  float best_cost = INFINITY;
  for (int shift = finest; shift < finest + 3; ++shift) {
    const int below = predicted + (residual & -(1 << shift));
    for (const int candidate : {below, below + (1 << shift)}) {
      const int code = std::clamp(candidate, 0, max_code);
      const float code_cost = cost(code);
      best = code_cost < best_cost ? code : best;
      best_cost = std::min(best_cost, code_cost);
    }
  }
  return best;
}

/// Rounds the three coordinates of a vector in turn, where the error is a quadratic form. Each aims at the value that
/// best makes up for the errors of those before it, so a splat may slide along its surface but not leave it.
class CoupledRounding {
 public:
  /// `form` is in bits for each squared code: xx, yy, zz, xy, yz and zx.
  CoupledRounding(const std::array<float, 3>& codes, const std::array<float, 6>& form) : codes_(codes) {
    // This is the LDL factorisation. The diagonal is raised a little, so that rounding cannot make a pivot negative.
    const auto diagonal = [&](size_t i) { return 1.01F * form[i] + 1e-12F; };
    weights_[2] = diagonal(2);
    z_by_x_ = form[5] / weights_[2];
    z_by_y_ = form[4] / weights_[2];
    weights_[1] = diagonal(1) - z_by_y_ * form[4];
    y_by_x_ = (form[3] - z_by_y_ * form[5]) / weights_[1];
    weights_[0] = diagonal(0) - z_by_x_ * form[5] - y_by_x_ * y_by_x_ * weights_[1];
  }

  /// Call `wanted` and then `choose` for each axis, in order.
  Wanted wanted(size_t axis) const {
    const float shift = axis == 0 ? 0 : axis == 1 ? y_by_x_ * errors_[0] : z_by_x_ * errors_[0] + z_by_y_ * errors_[1];
    return {codes_[axis] - shift, weights_[axis]};
  }
  void choose(size_t axis, int code) { errors_[axis] = static_cast<float>(code) - codes_[axis]; }

 private:
  std::array<float, 3> codes_;
  std::array<float, 3> weights_{};
  std::array<float, 3> errors_{};
  float y_by_x_ = 0;
  float z_by_x_ = 0;
  float z_by_y_ = 0;
};

}  // namespace splatpack::rate
