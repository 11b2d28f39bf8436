#include "lod/chooser.hpp"

#include <array>
#include <cstdlib>
#include <numbers>
#include <utility>

#include "core/simd_math.hpp"

namespace splatpack::lod {

namespace {

/// Trees take this many turns at listing their steps, so that none wins all ties.
constexpr uint32_t kTurns = 32;
/// The files in use hold at most this many times the splats of the budget.
constexpr float kHeldPerDrawn = 3.5F;
/// A step whose merit is this far under that of the last one taken has no say in which files are selected.
constexpr int kIgnoredMerit = 5 * kMeritsPerOctave;

}  // namespace

Status Chooser::addTree(uint16_t id, TreeSize size, int sibling) {
  Tree tree;
  SPLATPACK_TRY(tree.allocate(size, sibling < 0 ? nullptr : &trees_[sibling]));
  // Room for every step is taken now, so that choosing cannot fail.
  uint64_t steps = tree.mostSteps();
  uint64_t leaves = size.leaves;
  for (const Tree& other : trees_) {
    steps += other.mostSteps();
    leaves += other.leaves_.size();
  }
  SPLATPACK_TRY(grow(steps_, steps));
  SPLATPACK_TRY(selector_.reserve(leaves, steps));
  if (id >= trees_.size()) trees_.resize(id + 1);
  trees_[id] = std::move(tree);
  return {};
}

/// A counting sort, highest merit first, into the steps from `first` on. It is stable, so each leaf's steps stay in
/// order.
std::span<Step> Chooser::sortSteps(size_t first) {
  std::array<uint32_t, kMerits> next{};
  for (const Tree& tree : trees_) tree.forEachStep(0, 1, [&](uint32_t, int, int, int merit) { ++next[merit]; });
  uint32_t count = first;
  for (int merit = kMerits; merit-- > 0;) count += std::exchange(next[merit], count);
  for (uint32_t turn = 0; turn < kTurns; ++turn) {
    for (size_t id = 0; id < trees_.size(); ++id) {
      trees_[id].forEachStep(turn, kTurns, [&](uint32_t leaf, int from, int rung, int merit) {
        steps_[next[merit]++] = {leaf, static_cast<uint16_t>(id), static_cast<uint8_t>(from),
                                 static_cast<uint8_t>(rung)};
      });
    }
  }
  return steps_.span().subspan(first, count - first);
}

/// Raises the targets, which have so many `splats` together, as far as `limit` allows. The first `taken` steps stay.
Chooser::Taken Chooser::takeSteps(size_t taken, uint64_t splats, uint64_t limit) {
  int merit = 0;
  for (const Step step : sortSteps(taken)) {
    Tree& tree = trees_[step.tree];
    uint8_t& target = tree.leaves_[step.leaf].target;
    if (target != step.from) continue;
    const uint32_t cost = tree.costAt(step.leaf, step.rung) - tree.costAt(step.leaf, target);
    if (splats + cost > limit) {
      if (merit == 0) merit = std::max(1, tree.meritOf(step.leaf, step.from, step.rung));
      continue;
    }
    target = step.rung;
    splats += cost;
    steps_[taken++] = step;
  }
  return {steps_.span().first(taken), merit};
}

/// Takes the steps again with only the files that are worth their size, unless every step has fitted and so have its
/// files.
Chooser::Taken Chooser::selectFiles(Taken taken, uint64_t limit) {
  // The choice feeds back into this through hysteresis, and would go round in a circle if it followed every change.
  if (taken.merit == 0 || std::abs(taken.merit - price_merit_) > kMeritsPerOctave) price_merit_ = taken.merit;
  const int merit = price_merit_;
  Tree::FileTotals totals{};
  for (Tree& tree : trees_) tree.markFiles(totals);
  const float held = kHeldPerDrawn * static_cast<float>(limit) - static_cast<float>(totals.required);
  if (merit == 0 && static_cast<float>(totals.others) <= held) return taken;

  for (Tree& tree : trees_) {
    for (File& file : tree.files()) file.allowed = file.required;
  }
  uint64_t splats = 0;
  uint64_t offered = 0;
  for (Tree& tree : trees_) tree.offerLeaves(selector_, merit - kIgnoredMerit, splats, offered);
  const float octaves = static_cast<float>(merit - kMeritOfOne) / kMeritsPerOctave;
  const float splat_price = merit == 0 ? 0 : exp(Float4(octaves * std::numbers::ln2_v<float>)).lane<0>();
  selector_.select({static_cast<float>(limit - splats + offered), held, splat_price});

  size_t kept = 0;
  for (const Step step : taken.steps) {
    if (step.rung <= trees_[step.tree].leaves_[step.leaf].target) steps_[kept++] = step;
  }
  return takeSteps(kept, splats, limit);
}

void Chooser::choose(uint64_t budget) {
  // Hysteresis would let those that came first keep more than their share.
  const bool joined = std::ranges::any_of(trees_, [](const Tree& tree) { return tree.joining_; });
  uint64_t floors = 0;
  for (Tree& tree : trees_) floors += tree.resetTargets(joined);
  const uint64_t limit = std::max(budget, floors);

  const Taken taken = selectFiles(takeSteps(0, floors, limit), limit);
  for (Tree& tree : trees_) {
    for (File& file : tree.files()) file.wanted = false;
  }

  uint64_t shown = 0;
  for (Tree& tree : trees_) shown += tree.stepDown();
  for (const bool visible : {false, true}) {
    for (Tree& tree : trees_) tree.shed(visible, shown, limit);
  }
  for (const Step& step : taken.steps) trees_[step.tree].stepUp(step, shown, limit);
  for (Tree& tree : trees_) tree.report();
}

}  // namespace splatpack::lod
