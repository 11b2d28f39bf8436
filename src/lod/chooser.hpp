#pragma once

#include <cstdint>
#include <vector>

#include "lod/tree.hpp"

namespace splatpack::lod {

/// Shares one budget among any number of trees.
///
/// Every step that any leaf could take is ranked by the gaps between its splats on screen, and steps are taken from
/// the widest gaps down while they fit. So all leaves end up about equally sharp, whichever tree they belong to.
class Chooser {
 public:
  /// Ids are small and used again. The new tree has yet to be given its leaves.
  Status addTree(uint16_t id, TreeSize size);
  void removeTree(uint16_t id) { trees_[id] = Tree(); }
  Tree& tree(uint16_t id) { return trees_[id]; }

  /// Sets each tree's runs and file uses from its last `look` and its file states. The runs of all trees hold at most
  /// `budget` splats, or the coarsest level of every visible leaf if that is more.
  void choose(uint64_t budget);

 private:
  std::span<Step> sortSteps();

  std::vector<Tree> trees_;
  Buffer<Step> steps_;
};

}  // namespace splatpack::lod
