#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>

#include "core/buffer.hpp"
#include "core/simd_math.hpp"
#include "lod/file_selector.hpp"
#include "lod/visibility.hpp"

namespace splatpack::lod {

struct TreeSize {
  uint32_t leaves;
  uint32_t levels;
  uint32_t files;
};

/// The offset of a run whose file is a branch of the index, and has no splats. Such a file is asked for like any other,
/// but is never ready: once it has arrived, its leaves are set.
inline constexpr uint32_t kInBranch = 2147483647;

/// Consecutive leaves of a checked index, as js/splat/formats/lod-index.ts flattens it. Level 0 is the finest.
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
  /// `Urgency * kRanks`, plus a measure of the error of what is on screen in its place.
  uint16_t need;
  /// Nonzero if it is on display, or is the coarsest level of a leaf that is.
  uint16_t held;
};

/// Consecutive splats of a file to draw.
struct SplatRun {
  uint32_t file;
  uint32_t offset;
  uint32_t count;
  uint32_t level;
};

/// What all placements of one scene share.
struct SharedScene {
  Buffer<File> files;
  Occupancy occupancy;
};

/// A step's merit is the logarithm of the error that each of its splats removes, in eighths of an octave.
inline constexpr int kPriorities = 1024;
inline constexpr int kPrioritiesPerOctave = kRanksPerOctave / 2;
inline constexpr int kPriorityOfOne = kPriorities / 2;

/// One leaf's move up from a rung to `tier`.
struct LevelStep {
  uint32_t leaf;
  uint16_t tree;
  uint8_t from;
  uint8_t tier;
};

/// The leaves of one placement. A leaf's levels form a ladder: rung 0 shows nothing, and rung 1 is the coarsest.
/// Each leaf has a target, which ignores what has been fetched, and a rung on display, which follows it.
class Tree {
 public:
  static constexpr int kAnyLevel = -1;
  static constexpr int kHidden = -2;

  /// `sibling` is another placement of the same scene, if there is one.
  Status allocate(TreeSize size, const Tree* sibling);
  /// Leaves come in batches, so that the heap never holds a whole index. All must have come before `setCameras`.
  /// A batch may also replace leaves, as a branch of a site does. They then show the level that leaf `first` showed.
  void setLeaves(uint32_t first, const LeafBatch& batch);
  size_t maxSteps() const { return tiers_.size(); }

  /// `level` is the one to draw everywhere, `kAnyLevel` or `kHidden`. Leaves hide each other only if it `is_solid`.
  void setCameras(std::span<const Eye> eyes, int level, bool is_solid = true);
  Occupancy& occupancy() { return scene_->occupancy; }
  std::span<FileState> fileStates() { return states_.span(); }

  /// The results of the last `Chooser::choose`.
  std::span<const FileUse> fileUses() const { return uses_.span(); }
  std::span<const SplatRun> runs() const { return runs_.span().first(run_count_); }
  bool runsChanged() const { return changed_; }

 private:
  friend class Chooser;

  /// A step that is taken counts as this much larger, so a leaf must move by a seventh of its distance to change back.
  static constexpr int kHysteresis = 3;
  /// The same as a merit: its error counts as 1.7 times as large.
  static constexpr int kPriorityHysteresis = 6;
  /// A leaf's coarsest level counts for this much more: once it is seen, a hole is far worse than a blur.
  static constexpr int kHolePriority = 6 * kPrioritiesPerOctave;

  struct Tier {
    /// `count`, or more if a coarser rung has more, so that stepping down never costs anything.
    uint32_t cost;
    uint32_t file;
    uint32_t offset;
    uint32_t count;
    uint8_t level;
    uint8_t density_rank;
  };

  struct Leaf {
    /// The highest rung that it has, the highest that it may use, and the highest that the cameras can tell apart.
    uint8_t height;
    uint8_t top;
    uint8_t useful;
    uint8_t target;
    uint8_t last_target;
    uint8_t shown;
    /// Whether it has the scene's coarsest level. If not, it is empty at that level, which is no hole.
    bool has_coarsest;
  };

  /// The splats in the files that the targets use: those that are required, and the others.
  struct FileTotals {
    uint64_t required;
    uint64_t others;
  };

  /// None, for a tree that has been removed.
  std::span<File> files() { return scene_ ? scene_->files.span() : std::span<File>(); }
  /// Rung by rung: most leaves of a large scene never leave the first, which so lies close together in memory.
  const Tier& tierAt(uint32_t leaf, int tier) const { return tiers_[(tier - 1) * leaves_.size() + leaf]; }
  uint32_t costAt(uint32_t leaf, int tier) const { return tier == 0 ? 0 : tierAt(leaf, tier).cost; }
  FileState stateAt(uint32_t leaf, int tier) const { return states_[tierAt(leaf, tier).file]; }
  bool canShow(uint32_t leaf, int tier) const { return tier == 0 || stateAt(leaf, tier) == FileState::kReady; }
  /// The rung that a leaf gets whatever the budget.
  int minTierOf(uint32_t leaf) const {
    return leaves_[leaf].top > 0 && leaves_[leaf].has_coarsest && metrics_[leaf].visible;
  }
  /// The lowest rung that can keep a leaf with a floor from being a hole: the first, unless files are broken.
  int fallbackTierOf(uint32_t leaf) const {
    for (int tier = 1; tier <= leaves_[leaf].height; ++tier) {
      if (stateAt(leaf, tier) != FileState::kBroken) return tier;
    }
    return 1;
  }

  File& fileAt(uint32_t leaf, int tier) const { return scene_->files[tierAt(leaf, tier).file]; }
  /// A forced level takes no part in the selection of files. A broken file stays wanted, so that it is tried again.
  bool mayUse(uint32_t leaf, int tier) const {
    return level_ != kAnyLevel || fileAt(leaf, tier).allowed || stateAt(leaf, tier) == FileState::kBroken;
  }
  int densityRankAt(uint32_t leaf, int tier) const { return tier == 0 ? 0 : tierAt(leaf, tier).density_rank; }
  /// The logarithm of a leaf's weight, as a merit. A float's bits give it to within a tenth of an octave.
  int weightPriority(uint32_t leaf) const {
    static_assert(kPrioritiesPerOctave == 1 << 3);
    const auto eighths = static_cast<int>(std::bit_cast<uint32_t>(weights_[leaf]) >> (kMantissaBits - 3));
    // Without a camera there are no weights, and leaves are still told apart by their counts.
    return std::max(eighths - kExponentBias * kPrioritiesPerOctave + kPriorityOfOne, kPriorities / 4);
  }
  /// The slope of the error between two rungs is about `weight / 2(n₁·n₂)^¾`. An empty leaf has the error of a single
  /// splat.
  int priorityOf(uint32_t leaf, int from, int tier) const {
    const int density_rank = densityRankAt(leaf, tier);
    const int spread = from == 0 ? density_rank - (leaves_[leaf].has_coarsest ? kHolePriority : 0)
                                 : 3 * (densityRankAt(leaf, from) + density_rank) / 4 + kPrioritiesPerOctave;
    const int bonus = tier <= leaves_[leaf].last_target ? kPriorityHysteresis : 0;
    return std::clamp(weightPriority(leaf) - spread + bonus, 0, kPriorities - 2);
  }

  /// Calls `visit(leaf, from, tier, priority)` for each step above the leaf's target that is worth taking. A step skips
  /// the rungs whose files are not allowed, and a leaf's merits never rise. It covers one of `slices` shares of leaves.
  template <typename Visit>
  void forEachStep(uint32_t slice, uint32_t slices, Visit visit) const {
    const auto edge = [&](uint64_t at) { return static_cast<uint32_t>(at * leaves_.size() / slices); };
    for (uint32_t i = edge(slice), end = edge(slice + 1); i < end; ++i) {
      const Leaf leaf = leaves_[i];
      if (leaf.useful <= leaf.target) continue;
      const int fallback = minTierOf(i) == 0 ? 0 : fallbackTierOf(i);
      int priority = kPriorities - 1;
      for (int from = leaf.target, tier = from + 1; tier <= leaf.useful; ++tier) {
        if (tier > fallback) {
          if (!mayUse(i, tier)) continue;
          priority = std::min(priority, priorityOf(i, from, tier));
        }
        visit(i, from, tier, priority);
        from = tier;
      }
    }
  }

  // The stages of a choice, in order. `splats` is the total of all trees.
  uint64_t resetTargets(bool forget);
  void markFiles(FileTotals& totals);
  void offerLeaves(FileSelector& selector, int min_priority, uint64_t& splats, uint64_t& offered);
  uint64_t stepDown();
  void reduceToBudget(bool visible, uint64_t& splats, uint64_t limit);
  void stepUp(const LevelStep& step, uint64_t& splats, uint64_t limit);
  void report();

  uint8_t topOf(uint32_t leaf) const;
  int usefulTierOf(uint32_t leaf) const;
  void show(uint32_t leaf, int tier);
  void askForFiles(uint32_t leaf);
  int nextTierToFetch(uint32_t leaf, int target) const;

  std::shared_ptr<SharedScene> scene_;
  Visibility visibility_;
  Buffer<float> weights_;
  Buffer<Boxes> boxes_;
  Buffer<LeafMetrics> metrics_;
  Buffer<Leaf> leaves_;
  Buffer<Tier> tiers_;
  Buffer<FileState> states_;
  Buffer<FileUse> uses_;
  Buffer<SplatRun> runs_;
  uint32_t level_count_ = 0;
  size_t run_count_ = 0;
  int level_ = kAnyLevel;
  bool changed_ = false;
  /// It is new, or was hidden at the last choice.
  bool joining_ = true;
};

}  // namespace splatpack::lod
