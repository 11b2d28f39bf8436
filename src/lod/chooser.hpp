#pragma once

#include <cstdint>
#include <vector>

#include "lod/tree.hpp"

namespace splatpack::lod {

/// Chooses a level of detail for every leaf, so that any number of trees fit in one splat budget.
///
/// Every step that a leaf could take to a finer level is ranked by the visible error that it removes for each added
/// splat. Steps are taken from the best down, while they fit. This is done twice. The first pass allows every file, and
/// gives the price of a splat: the error that the last affordable splat removes. The second pass allows only the files
/// that are worth their size at that price.
class Chooser {
 public:
  /// Adds a tree with no leaves set. Ids are small, and are reused. If `sibling` is the id of another placement of the
  /// same scene, the two trees share their files and grids.
  Status addTree(uint16_t id, TreeSize size, int sibling = -1);
  void removeTree(uint16_t id) { trees_[id] = Tree(); }
  Tree& tree(uint16_t id) { return trees_[id]; }

  /// Sets each tree's runs and file uses, from its last `setCameras` and its file states. Together, the runs of all
  /// trees have at most `budget` splats. The exception is that every visible leaf always gets its coarsest level.
  void choose(uint64_t budget);

 private:
  /// The steps that were taken, in order, and the priority of the first step that did not fit. That is zero if all
  /// fitted.
  struct Taken {
    std::span<LevelStep> steps;
    int priority;
  };

  std::span<LevelStep> sortSteps(size_t first);
  Taken takeSteps(size_t taken, uint64_t splats, uint64_t limit);
  Taken selectFiles(Taken taken, uint64_t limit);

  std::vector<Tree> trees_;
  Buffer<LevelStep> steps_;
  FileSelector selector_;
  /// The price of a splat when files were last selected, as a priority.
  int price_priority_ = 0;
};

}  // namespace splatpack::lod
