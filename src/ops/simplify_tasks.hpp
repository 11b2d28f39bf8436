#pragma once

#include "scene/row_store.hpp"
#include "simplify/viewpoints.hpp"
#include "splatpack/steps.hpp"

// The tasks of the `simplify` module, each with its arguments and then its results.
//
//   findFloaters   A strength, then `SizedPoint`s                   The ids of the floaters, in rising order
//   findHaze       `HazeArguments`, then pages of rows              The ids of the haze, in rising order
//   findViewpoints The letters of the axes; a survey's sample       `Viewpoints`
//   cut            `CutArguments`, then `SizedPoint`s               `Cell`s; the cell of each splat, or `kNoCell`
//   plan           `CellArguments`, then pages of rows              `Merge`s, cheapest first; each splat's exposure
//   merge          `CellArguments`; a plan's two results; pages     Pages of the merged splats
//   halve          `CellArguments`; the count of each leaf; pages   The count of each level's leaves; their pages
namespace splatpack {

inline constexpr uint32_t kNoCell = UINT32_MAX;

struct HazeArguments {
  RowLayout layout;
  std::array<char, 3> axes{};
  float strength = 1;
};

struct CutArguments {
  uint64_t splat_count = 0;
  size_t max_cell_splats = 0;
};

/// The arguments of a task on one cell. All that it knows about the rest of the scene is the viewpoints.
struct CellArguments {
  RowLayout layout;
  /// The cell's `Cell::unit`. The task `halve` computes its own.
  float unit = 1;
  bool antialiased = false;
  MergeOptions options;
  /// For `merge`, how many of the plan's merges to make. For `halve`, how many levels to make.
  size_t steps = 0;
  simplifier::Viewpoints viewpoints{};
};

/// Returns whether a plan is made for close views of an object. Only such a plan reads the splats' SH.
inline bool plansForCloseViews(const simplifier::Viewpoints& viewpoints, const MergeOptions& options) {
  return options.quality == Quality::kBest && viewpoints.isKnown() && !viewpoints.is_place;
}

TaskTable simplifyTasks();

}  // namespace splatpack
