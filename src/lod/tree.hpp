#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/buffer.hpp"
#include "lod/sight.hpp"

namespace splatpack::lod {

struct TreeSize {
  uint32_t leaves;
  uint32_t levels;
  uint32_t files;
};

/// Consecutive leaves of a checked lod-meta.json, as js/splat/formats/lod-index.ts flattens it. Level 0 is the finest.
struct LeafBatch {
  /// Six for each leaf: the least corner, then the greatest.
  std::span<const float> bounds;
  /// At `leaf * levels + level`. The file is -1 where the leaf lacks the level.
  std::span<const int32_t> files;
  std::span<const uint32_t> offsets;
  std::span<const uint32_t> counts;
};

/// A failing file is worth waiting for; a broken one is not.
enum class FileState : uint8_t { kAbsent, kReady, kFailing, kBroken };

/// Why a file is wanted, from the least pressing reason to the most.
enum class Urgency : uint8_t { kNone, kOutOfView, kDetail, kHole };

struct FileUse {
  /// `Urgency * kRanks`, plus the rank of what is on screen in its place.
  uint16_t need;
  /// Nonzero if it is on display, or is the coarsest level of a leaf that is.
  uint16_t held;
};

/// Consecutive splats of a file to draw.
struct Run {
  uint32_t file;
  uint32_t offset;
  uint32_t count;
  uint32_t level;
};

/// One leaf's move up to `rung`.
struct Step {
  uint32_t leaf;
  uint16_t tree;
  uint8_t rung;
};

/// The leaves of one placement. A leaf's levels form a ladder: rung 0 shows nothing, and rung 1 is the coarsest.
/// Each leaf has a target, which ignores what has been fetched, and a rung on display, which follows it.
class Tree {
 public:
  static constexpr int kAnyLevel = -1;
  static constexpr int kHidden = -2;

  Status allocate(TreeSize size);
  /// Leaves come in batches, so that the heap never holds a whole index. All must have come before `look`.
  void append(const LeafBatch& batch);
  size_t mostSteps() const { return rungs_.size(); }

  /// `level` is the one to draw everywhere, `kAnyLevel` or `kHidden`.
  void look(std::span<const Eye> eyes, int level);
  std::span<FileState> fileStates() { return states_.span(); }

  /// The results of the last `Chooser::choose`.
  std::span<const FileUse> fileUses() const { return uses_.span(); }
  std::span<const Run> runs() const { return runs_.span().first(run_count_); }
  bool runsChanged() const { return changed_; }

 private:
  friend class Chooser;

  /// A step that is taken counts as this much larger, so a leaf must move by a seventh of its distance to change back.
  static constexpr int kHysteresis = 3;

  struct Rung {
    /// `count`, or more if a coarser rung has more, so that stepping down never costs anything.
    uint32_t cost;
    uint32_t file;
    uint32_t offset;
    uint32_t count;
    uint8_t level;
    uint8_t fineness;
  };

  struct Leaf {
    /// The highest rung that it has, and the highest that it may use.
    uint8_t height;
    uint8_t top;
    uint8_t target;
    uint8_t last_target;
    uint8_t shown;
    /// Whether it has the scene's coarsest level. If not, it is empty at that level, which is no hole.
    bool grounded;
  };

  /// Rung by rung: most leaves of a large scene never leave the first, which so lies close together in memory.
  const Rung& rungAt(uint32_t leaf, int rung) const { return rungs_[(rung - 1) * leaves_.size() + leaf]; }
  uint32_t costAt(uint32_t leaf, int rung) const { return rung == 0 ? 0 : rungAt(leaf, rung).cost; }
  FileState stateAt(uint32_t leaf, int rung) const { return states_[rungAt(leaf, rung).file]; }
  bool canShow(uint32_t leaf, int rung) const { return rung == 0 || stateAt(leaf, rung) == FileState::kReady; }
  /// The rung that a leaf gets whatever the budget.
  int floorOf(uint32_t leaf) const { return leaves_[leaf].top > 0 && leaves_[leaf].grounded && sights_[leaf].visible; }
  /// The lowest rung that can keep a leaf with a floor from being a hole: the first, unless files are broken.
  int standInOf(uint32_t leaf) const {
    for (int rung = 1; rung <= leaves_[leaf].height; ++rung) {
      if (stateAt(leaf, rung) != FileState::kBroken) return rung;
    }
    return 1;
  }

  /// Calls `visit(rank, leaf, rung)` for each step above the floor that is worth taking. A leaf's ranks never rise.
  /// It covers one of `slices` equal shares of the leaves.
  template <typename Visit>
  void forEachStep(uint32_t slice, uint32_t slices, Visit visit) const {
    const auto edge = [&](uint64_t at) { return static_cast<uint32_t>(at * leaves_.size() / slices); };
    for (uint32_t i = edge(slice), end = edge(slice + 1); i < end; ++i) {
      const Leaf leaf = leaves_[i];
      const Sight sight = sights_[i];
      const int stand_in = floorOf(i) == 0 ? 0 : standInOf(i);
      for (int rung = 2; rung <= stand_in; ++rung) visit(kRanks - 1, i, rung);
      for (int rung = stand_in + 1; rung <= leaf.top; ++rung) {
        const bool fills = rung == 1 && leaf.grounded;
        int rank = fills ? sight.presence : sight.rank - (rung == 1 ? 0 : rungAt(i, rung - 1).fineness);
        if (rung <= leaf.last_target) rank += kHysteresis;
        if (rank < kRankOfOnePixel && !fills && level_ == kAnyLevel) break;
        visit(std::clamp(rank, 0, kRanks - 1), i, rung);
      }
    }
  }

  // The stages of a choice, in order. `splats` is the total of all trees.
  uint64_t resetTargets(bool forget);
  uint64_t stepDown();
  void shed(bool visible, uint64_t& splats, uint64_t limit);
  void stepUp(const Step& step, uint64_t& splats, uint64_t limit);
  void report();

  void show(uint32_t leaf, int rung);
  void askForFiles(uint32_t leaf);
  int steppingStone(uint32_t leaf, int target) const;

  Buffer<Boxes> boxes_;
  Buffer<Sight> sights_;
  Buffer<Leaf> leaves_;
  Buffer<Rung> rungs_;
  Buffer<FileState> states_;
  Buffer<FileUse> uses_;
  Buffer<Run> runs_;
  uint32_t level_count_ = 0;
  uint32_t appended_ = 0;
  size_t run_count_ = 0;
  int level_ = kAnyLevel;
  bool changed_ = false;
  /// It is new, or was hidden at the last choice.
  bool joining_ = true;
};

}  // namespace splatpack::lod
