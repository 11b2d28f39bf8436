#include "lod/chooser.hpp"

#include <array>
#include <cstdlib>
#include <numbers>
#include <utility>

#include "core/simd_math.hpp"

namespace splatpack::lod {

namespace {

/// Each tree lists its steps in this many slices, interleaved with those of the other trees, so that no tree wins every
/// tie.
constexpr uint32_t kSlices = 32;
/// The files in use may hold at most this many times the splat budget.
constexpr float kHeldPerDrawn = 3.5F;
/// When files are selected, a step is ignored if its priority is this far below that of the last step taken.
constexpr int kIgnoredPriority = 5 * kPrioritiesPerOctave;

}  // namespace

Status Chooser::addTree(uint16_t id, TreeSize size, int sibling) {
  Tree tree;
  SPLATPACK_TRY(tree.allocate(size, sibling < 0 ? nullptr : &trees_[sibling]));
  // Allocate memory for every possible step now, so that `choose` cannot fail.
  uint64_t steps = tree.maxSteps();
  uint64_t leaves = size.leaves;
  for (const Tree& other : trees_) {
    steps += other.maxSteps();
    leaves += other.leaves_.size();
  }
  SPLATPACK_TRY(grow(steps_, steps));
  SPLATPACK_TRY(selector_.reserve(leaves, steps));
  if (id >= trees_.size()) trees_.resize(id + 1);
  trees_[id] = std::move(tree);
  return {};
}

/// Writes the possible steps to `steps_`, starting at index `first`, with the highest priority first. It is a stable
/// counting sort, so each leaf's steps stay in order.
std::span<LevelStep> Chooser::sortSteps(size_t first) {
  std::array<uint32_t, kPriorities> next{};
  for (const Tree& tree : trees_) tree.forEachStep(0, 1, [&](uint32_t, int, int, int priority) { ++next[priority]; });
  uint32_t count = first;
  for (int priority = kPriorities; priority-- > 0;) count += std::exchange(next[priority], count);
  for (uint32_t slice = 0; slice < kSlices; ++slice) {
    for (size_t id = 0; id < trees_.size(); ++id) {
      trees_[id].forEachStep(slice, kSlices, [&](uint32_t leaf, int from, int tier, int priority) {
        steps_[next[priority]++] = {leaf, static_cast<uint16_t>(id), static_cast<uint8_t>(from),
                                    static_cast<uint8_t>(tier)};
      });
    }
  }
  return steps_.span().subspan(first, count - first);
}

/// Raises the leaves' targets until they would exceed `limit` splats. `splats` is their current total. The first
/// `taken` steps are kept.
Chooser::Taken Chooser::takeSteps(size_t taken, uint64_t splats, uint64_t limit) {
  int priority = 0;
  for (const LevelStep step : sortSteps(taken)) {
    Tree& tree = trees_[step.tree];
    uint8_t& target = tree.leaves_[step.leaf].target;
    if (target != step.from) continue;
    const uint32_t cost = tree.costAt(step.leaf, step.tier) - tree.costAt(step.leaf, target);
    if (splats + cost > limit) {
      if (priority == 0) priority = std::max(1, tree.priorityOf(step.leaf, step.from, step.tier));
      continue;
    }
    target = step.tier;
    splats += cost;
    steps_[taken++] = step;
  }
  return {steps_.span().first(taken), priority};
}

/// Takes the steps again, using only the files that are worth their size. This is skipped if all steps and all their
/// files already fit.
Chooser::Taken Chooser::selectFiles(Taken taken, uint64_t limit) {
  // Hysteresis feeds each choice back into the price, so following every small change would make the choice oscillate.
  if (taken.priority == 0 || std::abs(taken.priority - price_priority_) > kPrioritiesPerOctave)
    price_priority_ = taken.priority;
  const int priority = price_priority_;
  Tree::FileTotals totals{};
  for (Tree& tree : trees_) tree.markFiles(totals);
  const float held = kHeldPerDrawn * static_cast<float>(limit) - static_cast<float>(totals.required);
  if (priority == 0 && static_cast<float>(totals.others) <= held) return taken;

  for (Tree& tree : trees_) {
    for (File& file : tree.files()) file.allowed = file.required;
  }
  uint64_t splats = 0;
  uint64_t offered = 0;
  for (Tree& tree : trees_) tree.offerLeaves(selector_, priority - kIgnoredPriority, splats, offered);
  const float octaves = static_cast<float>(priority - kPriorityOfOne) / kPrioritiesPerOctave;
  const float splat_price = priority == 0 ? 0 : exp(Float4(octaves * std::numbers::ln2_v<float>)).lane<0>();
  selector_.select({static_cast<float>(limit - splats + offered), held, splat_price});

  size_t kept = 0;
  for (const LevelStep step : taken.steps) {
    if (step.tier <= trees_[step.tree].leaves_[step.leaf].target) steps_[kept++] = step;
  }
  return takeSteps(kept, splats, limit);
}

void Chooser::choose(uint64_t budget) {
  // When a tree joins, drop the hysteresis. It would let the earlier trees keep more than their share of the budget.
  const bool joined = std::ranges::any_of(trees_, [](const Tree& tree) { return tree.joining_; });
  uint64_t min_splats = 0;
  for (Tree& tree : trees_) min_splats += tree.resetTargets(joined);
  const uint64_t limit = std::max(budget, min_splats);

  const Taken taken = selectFiles(takeSteps(0, min_splats, limit), limit);
  for (Tree& tree : trees_) {
    for (File& file : tree.files()) file.wanted = false;
  }

  uint64_t shown = 0;
  for (Tree& tree : trees_) shown += tree.stepDown();
  for (const bool visible : {false, true}) {
    for (Tree& tree : trees_) tree.reduceToBudget(visible, shown, limit);
  }
  for (const LevelStep& step : taken.steps) trees_[step.tree].stepUp(step, shown, limit);
  for (Tree& tree : trees_) tree.report();
}

}  // namespace splatpack::lod
