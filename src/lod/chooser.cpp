#include "lod/chooser.hpp"

#include <array>
#include <utility>

namespace splatpack::lod {

namespace {

/// Trees take this many turns at listing their steps, so that none wins all ties.
constexpr uint32_t kTurns = 32;

}  // namespace

Status Chooser::addTree(uint16_t id, TreeSize size) {
  Tree tree;
  SPLATPACK_TRY(tree.allocate(size));
  // Room for every step is taken now, so that choosing cannot fail.
  uint64_t most = tree.mostSteps();
  for (const Tree& other : trees_) most += other.mostSteps();
  if (most > steps_.size()) {
    Buffer<Step> steps;
    SPLATPACK_TRY(steps.allocate(most));
    steps_ = std::move(steps);
  }
  if (id >= trees_.size()) trees_.resize(id + 1);
  trees_[id] = std::move(tree);
  return {};
}

/// A counting sort, highest rank first. It is stable, so each leaf's steps stay in order.
std::span<Step> Chooser::sortSteps() {
  std::array<uint32_t, kRanks> next{};
  for (const Tree& tree : trees_) tree.forEachStep(0, 1, [&](int rank, uint32_t, int) { ++next[rank]; });
  uint32_t count = 0;
  for (int rank = kRanks; rank-- > 0;) count += std::exchange(next[rank], count);
  for (uint32_t turn = 0; turn < kTurns; ++turn) {
    for (size_t id = 0; id < trees_.size(); ++id) {
      trees_[id].forEachStep(turn, kTurns, [&](int rank, uint32_t leaf, int rung) {
        steps_[next[rank]++] = {leaf, static_cast<uint16_t>(id), static_cast<uint8_t>(rung)};
      });
    }
  }
  return steps_.span().first(count);
}

void Chooser::choose(uint64_t budget) {
  // Hysteresis would let those that came first keep more than their share.
  const bool joined = std::ranges::any_of(trees_, [](const Tree& tree) { return tree.joining_; });
  uint64_t wanted = 0;
  for (Tree& tree : trees_) wanted += tree.resetTargets(joined);
  const uint64_t limit = std::max(budget, wanted);

  const std::span<Step> steps = sortSteps();
  size_t taken = 0;
  for (const Step step : steps) {
    Tree& tree = trees_[step.tree];
    uint8_t& target = tree.leaves_[step.leaf].target;
    if (target + 1 != step.rung) continue;
    const uint32_t cost = tree.costAt(step.leaf, step.rung) - tree.costAt(step.leaf, target);
    if (wanted + cost > limit) continue;
    target = step.rung;
    wanted += cost;
    steps[taken++] = step;
  }

  uint64_t shown = 0;
  for (Tree& tree : trees_) shown += tree.stepDown();
  for (const bool visible : {false, true}) {
    for (Tree& tree : trees_) tree.shed(visible, shown, limit);
  }
  for (const Step& step : steps.first(taken)) trees_[step.tree].stepUp(step, shown, limit);
  for (Tree& tree : trees_) tree.report();
}

}  // namespace splatpack::lod
