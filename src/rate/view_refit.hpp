#pragma once

#include "rate/sensitivity.hpp"
#include "simplify/descent.hpp"

namespace splatpack::rate {

/// For each splat, the size of its steps in a refit. A splat that shows much is already nearly right, and a step that
/// would repair a gap beside a faint one would only add noise to it.
Status choosePaces(std::span<const Sensitivity> sensitivities, std::span<const uint32_t> ids, float price,
                   Buffer<float>& paces);

/// Changes the splats that are left after pruning, until they look like the original in the views of a visitor. Each
/// view gives one step, except that the last few only measure.
class ViewRefit {
 public:
  /// All arguments must outlive the refit.
  Status begin(const SplatTable& original, const SplatTable& pruned, std::span<const float> paces,
               std::span<const View> views, float max_opacity);
  /// Call it once for each view.
  Status step();
  /// After the last step: the refitted splats or, if those came out worse, the pruned ones.
  const SplatTable& result() const { return fitted_error_ < pruned_error_ ? fitted_ : *pruned_; }

 private:
  const SplatTable* original_ = nullptr;
  const SplatTable* pruned_ = nullptr;
  std::span<const float> paces_;
  std::span<const View> views_;
  SplatTable fitted_;
  simplifier::PictureError error_;
  simplifier::Descent descent_;
  int steps_ = 0;
  double root_error_sum_ = 0;
  double pruned_error_ = 0;
  double fitted_error_ = 0;
};

}  // namespace splatpack::rate
