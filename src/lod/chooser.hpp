#pragma once

#include <cstdint>
#include <vector>

#include "lod/tree.hpp"

namespace splatpack::lod {

/// Shares one budget among any number of trees.
///
/// Every step that any leaf could take is ranked by the visible error that each of its splats removes, and steps are
/// taken from the best down while they fit. That is done twice: with every file, which gives the worth of a splat, and
/// then with the files that are worth their size.
class Chooser {
 public:
  /// Ids are small and used again. The new tree has yet to be given its leaves. It shares the files and the grids of
  /// `sibling`, if that is the id of another placement of its scene.
  Status addTree(uint16_t id, TreeSize size, int sibling = -1);
  void removeTree(uint16_t id) { trees_[id] = Tree(); }
  Tree& tree(uint16_t id) { return trees_[id]; }

  /// Sets each tree's runs and file uses from its last `setCameras` and its file states. The runs of all trees hold at
  /// most `budget` splats, or the coarsest level of every visible leaf if that is more.
  void choose(uint64_t budget);

 private:
  /// The steps that were taken, in order, and the merit of the first that did not fit: zero if all did.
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
  /// What a splat was worth when files were last selected.
  int price_priority_ = 0;
};

}  // namespace splatpack::lod
