#pragma once

#include <optional>

#include "simplify/descent.hpp"
#include "simplify/merge.hpp"
#include "simplify/view_sampler.hpp"

namespace splatpack::simplifier {

/// Moves, turns, scales and recolours a cell's merged splats until their pictures are like those of the original.
/// Each step takes a view that no other has, and one step of Adam. The last steps only measure, on further views.
class Refit {
 public:
  /// The first three must outlive the refit.
  Status begin(const SplatTable& original, const MergedCell& merged, const Viewpoints& viewpoints, bool antialiased,
               float max_opacity);
  uint32_t stepCount() const;
  Status step();
  /// After the last step: the refitted splats or, if those came out worse, the merged ones.
  const SplatTable& result() const { return fitted_error_ < merged_error_ ? fitted_ : merged_->splats; }

 private:
  View setUpView(uint32_t number);
  Result<double> errorOf(const SplatTable& splats, const View& view, std::span<PixelSums> sums);
  void descend(const View& view);

  const SplatTable* original_ = nullptr;
  const MergedCell* merged_ = nullptr;
  const Viewpoints* viewpoints_ = nullptr;
  SplatTable fitted_;
  std::optional<ViewSampler> view_sampler_;
  PictureError error_;
  Descent descent_;
  Buffer<uint8_t> original_shown_, merged_shown_;
  /// Of the merged splats to the original ones.
  float ratio_ = 1;
  uint32_t fitting_steps_ = 0;
  uint32_t steps_done_ = 0;
  double merged_error_ = 0;
  double fitted_error_ = 0;
};

}  // namespace splatpack::simplifier
