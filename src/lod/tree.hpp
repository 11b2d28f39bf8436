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

/// This offset marks a run whose file is a branch of the index and holds no splats. Such a file is requested like any
/// other, but never becomes ready. When it arrives, the caller sets its leaves instead.
inline constexpr uint32_t kInBranch = 2147483647;

/// Consecutive leaves of a checked index, as js/splat/formats/lod-index.ts flattens it. Level 0 is the finest.
struct LeafBatch {
  /// Six values for each leaf: the minimum corner, and then the maximum corner.
  std::span<const float> bounds;
  /// These three are indexed by `leaf * levels + level`. The file is -1 if the leaf does not have that level.
  std::span<const int32_t> files;
  std::span<const uint32_t> offsets;
  std::span<const uint32_t> counts;
};

/// A failing file is still waited for, and a broken one is not.
enum class FileState : uint8_t { kAbsent, kReady, kFailing, kBroken };

/// Why a file is wanted, from the least pressing reason to the most.
enum class Urgency : uint8_t { kNone, kOutOfView, kDetail, kHole };

struct FileUse {
  /// The request's priority: `Urgency * kRanks`, plus a measure of the error of what is shown until the file arrives.
  uint16_t need;
  /// Nonzero if the file is being drawn, or holds the coarsest level of a leaf that is being drawn.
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

/// A step's priority is the logarithm of the error that each added splat removes, in eighths of an octave.
inline constexpr int kPriorities = 1024;
inline constexpr int kPrioritiesPerOctave = kRanksPerOctave / 2;
inline constexpr int kPriorityOfOne = kPriorities / 2;

/// A move of one leaf from the tier `from` to the finer `tier`.
struct LevelStep {
  uint32_t leaf;
  uint16_t tree;
  uint8_t from;
  uint8_t tier;
};

/// The leaves of one placement. The levels that a leaf has are numbered as "tiers": tier 0 shows nothing, tier 1 is the
/// leaf's coarsest level, and higher tiers are finer. Each leaf has a target tier, which ignores what has been fetched,
/// and a shown tier, which follows the target as files arrive.
class Tree {
 public:
  static constexpr int kAnyLevel = -1;
  static constexpr int kHidden = -2;

  /// `sibling` is another placement of the same scene, if there is one.
  Status allocate(TreeSize size, const Tree* sibling);
  /// Sets leaves in batches, so that the heap never holds a whole index. All leaves must be set before `setCameras`. A
  /// batch may also replace leaves, as a site's branch does. The new leaves then show the level that leaf `first`
  /// showed.
  void setLeaves(uint32_t first, const LeafBatch& batch);
  size_t maxSteps() const { return tiers_.size(); }

  /// Measures the leaves against the cameras. `level` is a level to force everywhere, or `kAnyLevel`, or `kHidden`.
  /// Leaves occlude each other only if `is_solid` is true.
  void setCameras(std::span<const Eye> eyes, int level, bool is_solid = true);
  Occupancy& occupancy() { return scene_->occupancy; }
  std::span<FileState> fileStates() { return states_.span(); }

  /// The results of the last `Chooser::choose`.
  std::span<const FileUse> fileUses() const { return uses_.span(); }
  std::span<const SplatRun> runs() const { return runs_.span().first(run_count_); }
  bool runsChanged() const { return changed_; }

 private:
  friend class Chooser;

  /// Once a step is taken, its leaf counts as this many ranks larger. The leaf's distance must then change by a seventh
  /// to undo the step.
  static constexpr int kHysteresis = 3;
  /// The same hysteresis for priorities. The error of a step that was taken counts as 1.7 times as large.
  static constexpr int kPriorityHysteresis = 6;
  /// The step to a leaf's coarsest level gets this much extra priority, because a visible hole is far worse than a
  /// blur.
  static constexpr int kHolePriority = 6 * kPrioritiesPerOctave;

  struct Tier {
    /// The budget that this tier takes. It is `count`, or the cost of a coarser tier if that is higher, so that
    /// stepping down never adds cost.
    uint32_t cost;
    uint32_t file;
    uint32_t offset;
    uint32_t count;
    uint8_t level;
    uint8_t density_rank;
  };

  struct Leaf {
    /// The highest tier that the leaf has, the highest that it may use, and the highest whose detail the cameras can
    /// resolve.
    uint8_t height;
    uint8_t top;
    uint8_t useful;
    uint8_t target;
    uint8_t last_target;
    uint8_t shown;
    /// Whether the leaf has the scene's coarsest level. If not, it is meant to be empty at that level, so showing
    /// nothing is not a hole.
    bool has_coarsest;
  };

  /// The splats in the files that the targets use: those that are required, and the others.
  struct FileTotals {
    uint64_t required;
    uint64_t others;
  };

  /// Returns the scene's files. The span is empty if the tree has been removed.
  std::span<File> files() { return scene_ ? scene_->files.span() : std::span<File>(); }
  /// Tiers are stored tier by tier. Most leaves of a large scene stay on the first tier, so this keeps their data close
  /// together.
  const Tier& tierAt(uint32_t leaf, int tier) const { return tiers_[(tier - 1) * leaves_.size() + leaf]; }
  uint32_t costAt(uint32_t leaf, int tier) const { return tier == 0 ? 0 : tierAt(leaf, tier).cost; }
  FileState stateAt(uint32_t leaf, int tier) const { return states_[tierAt(leaf, tier).file]; }
  bool canShow(uint32_t leaf, int tier) const { return tier == 0 || stateAt(leaf, tier) == FileState::kReady; }
  /// Returns the tier that a leaf gets regardless of the budget: 1 if it is visible and has the coarsest level, and
  /// otherwise 0.
  int minTierOf(uint32_t leaf) const {
    return leaves_[leaf].top > 0 && leaves_[leaf].has_coarsest && metrics_[leaf].visible;
  }
  /// Returns the lowest tier whose file is not broken, which is what keeps a visible leaf from being a hole. It is
  /// normally 1.
  int fallbackTierOf(uint32_t leaf) const {
    for (int tier = 1; tier <= leaves_[leaf].height; ++tier) {
      if (stateAt(leaf, tier) != FileState::kBroken) return tier;
    }
    return 1;
  }

  File& fileAt(uint32_t leaf, int tier) const { return scene_->files[tierAt(leaf, tier).file]; }
  /// Returns whether a leaf may use a tier. A forced level ignores the selection of files. A broken file stays usable,
  /// so that it is requested again.
  bool mayUse(uint32_t leaf, int tier) const {
    return level_ != kAnyLevel || fileAt(leaf, tier).allowed || stateAt(leaf, tier) == FileState::kBroken;
  }
  int densityRankAt(uint32_t leaf, int tier) const { return tier == 0 ? 0 : tierAt(leaf, tier).density_rank; }
  /// Returns the logarithm of a leaf's weight, as a priority. A float's bits give that to within a tenth of an octave.
  int weightPriority(uint32_t leaf) const {
    static_assert(kPrioritiesPerOctave == 1 << 3);
    const auto eighths = static_cast<int>(std::bit_cast<uint32_t>(weights_[leaf]) >> (kMantissaBits - 3));
    // Without a camera all weights are zero. The lower limit lets the splat counts still order the leaves.
    return std::max(eighths - kExponentBias * kPrioritiesPerOctave + kPriorityOfOne, kPriorities / 4);
  }
  /// The slope of the error between two tiers is about `weight / 2(n₁·n₂)^¾`. An empty leaf has the error of a single
  /// splat.
  int priorityOf(uint32_t leaf, int from, int tier) const {
    const int density_rank = densityRankAt(leaf, tier);
    const int spread = from == 0 ? density_rank - (leaves_[leaf].has_coarsest ? kHolePriority : 0)
                                 : 3 * (densityRankAt(leaf, from) + density_rank) / 4 + kPrioritiesPerOctave;
    const int bonus = tier <= leaves_[leaf].last_target ? kPriorityHysteresis : 0;
    return std::clamp(weightPriority(leaf) - spread + bonus, 0, kPriorities - 2);
  }

  /// Calls `visit(leaf, from, tier, priority)` for each useful step above a leaf's target. A step skips the tiers whose
  /// files are not allowed, and the priorities of one leaf never rise. The leaves are divided into `slices` equal
  /// slices, and only `slice` is visited.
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

  // The stages of `Chooser::choose`, in order. `splats` is the total over all trees.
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
  /// Whether the tree is new, or was hidden at the last choice.
  bool joining_ = true;
};

}  // namespace splatpack::lod
