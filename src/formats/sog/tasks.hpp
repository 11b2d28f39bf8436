#pragma once

#include "formats/sog/meta_writer.hpp"
#include "rate/all_round.hpp"
#include "splat/drift.hpp"
#include "write/quantize.hpp"

// The task `convert.encodePart` makes one SOG of a streamed scene. Its arguments are a `PartArguments`, the lengths of
// the runs, the trait members, and pages of rows. Its results are a `PartLosses`, the `Bounds` of each run, and then
// what `packSog` gives.
namespace splatpack::sog {

struct PartArguments {
  int sh_degree = 0;
  SogSettings settings;
  /// If this is given, values are rounded until close views have about this PSNR. All splats are kept.
  std::optional<double> psnr;
  rate::Appearance appearance;
  /// Whether only splatpack will read it.
  bool is_for_site = false;
};

struct PartLosses {
  Clamps clamps;
  Drift drift;
};

/// The tasks of the `convert` module.
TaskTable encodingTasks();

}  // namespace splatpack::sog
