#pragma once

#include "rate/all_round.hpp"
#include "survey/sample.hpp"

namespace splatpack::rate {

/// The cameras of rate control, in the scene's own numbers. Any run of consecutive views is a fair sample of its list.
struct Views {
  /// Near and far, as visitors might look. Sensitivities are measured in these.
  std::vector<View> weighing;
  /// More of the same kind, one for each step of the refits.
  std::vector<View> fitting;
  /// The survey's close views, which nothing is fitted to. The PSNR is measured in these.
  std::vector<View> scoring;
  bool is_place = false;
};

/// Surveys a scene of so many splats that is read with these axes, whichever way is really up.
Views chooseViews(const survey::Sample& sample, uint64_t splats, const std::string& axes, Appearance appearance);

}  // namespace splatpack::rate
