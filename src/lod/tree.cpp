#include "lod/tree.hpp"

#include <cmath>

namespace splatpack::lod {
namespace {

/// Neighbours in a file are drawn as one run, but not across a multiple of 2¹⁴ splats: a run that changes is copied
/// again as a whole.
constexpr int kRunBits = 14;

/// A level on the way to the target is fetched if it is this much smaller than that, and this much larger than what
/// is on display.
constexpr uint64_t kStoneBelowTarget = 8;
constexpr uint64_t kStoneAboveShown = 4;

void setBox(Boxes& boxes, size_t lane, std::span<const float> bound) {
  float squares = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const float half = bound[3 + axis] / 2 - bound[axis] / 2;
    boxes.half[axis][lane] = half;
    boxes.centre[axis][lane] = bound[axis] + half;
    squares += half * half;
  }
  boxes.diagonal[lane] = 2 * std::sqrt(squares);
}

}  // namespace

Status Tree::allocate(TreeSize size) {
  level_count_ = size.levels;
  SPLATPACK_TRY(boxes_.allocate((uint64_t{size.leaves} + 3) / 4));
  SPLATPACK_TRY(sights_.allocate(uint64_t{boxes_.size()} * 4));
  SPLATPACK_TRY(leaves_.allocate(size.leaves));
  SPLATPACK_TRY(rungs_.allocate(uint64_t{size.leaves} * size.levels));
  SPLATPACK_TRY(runs_.allocate(size.leaves));
  SPLATPACK_TRY(states_.allocate(size.files));
  return uses_.allocate(size.files);
}

void Tree::append(const LeafBatch& batch) {
  const size_t count = leaves_.size();
  for (size_t given = 0; given < batch.bounds.size() / 6; ++given) {
    const uint32_t i = appended_++;
    setBox(boxes_[i / 4], i % 4, batch.bounds.subspan(given * 6, 6));
    Leaf& leaf = leaves_[i];
    for (int level = static_cast<int>(level_count_); level-- > 0;) {
      const size_t at = given * level_count_ + level;
      if (batch.files[at] < 0) continue;
      const uint32_t cost = std::max(batch.counts[at], costAt(i, leaf.height));
      rungs_[leaf.height++ * count + i] = {cost,
                                           static_cast<uint32_t>(batch.files[at]),
                                           batch.offsets[at],
                                           batch.counts[at],
                                           static_cast<uint8_t>(level),
                                           finenessOf(cost)};
    }
    leaf.top = leaf.height;
  }
  if (appended_ < count) return;
  uint8_t coarsest = 0;
  for (uint32_t i = 0; i < count; ++i) coarsest = std::max(coarsest, rungAt(i, 1).level);
  for (uint32_t i = 0; i < count; ++i) leaves_[i].grounded = leaves_[i].height > 0 && rungAt(i, 1).level == coarsest;
}

void Tree::look(std::span<const Eye> eyes, int level) {
  measure(boxes_.span(), eyes, sights_.span());
  if (level == level_) return;
  joining_ |= level_ == kHidden;
  level_ = level;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    Leaf& leaf = leaves_[i];
    leaf.top = leaf.height;
    while (level != kAnyLevel && leaf.top > 0 && rungAt(i, leaf.top).level != level) --leaf.top;
  }
}

void Tree::show(uint32_t leaf, int rung) {
  changed_ |= leaves_[leaf].shown != rung;
  leaves_[leaf].shown = static_cast<uint8_t>(rung);
}

/// Puts every target on its floor, and gives their splats.
uint64_t Tree::resetTargets(bool forget) {
  changed_ = joining_ = false;
  uint64_t splats = 0;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    Leaf& leaf = leaves_[i];
    leaf.last_target = forget ? 0 : leaf.target;
    leaf.target = static_cast<uint8_t>(floorOf(i));
    splats += costAt(i, leaf.target);
  }
  return splats;
}

/// Makes the changes that need no room in the budget, and gives the splats then on display.
uint64_t Tree::stepDown() {
  uint64_t splats = 0;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    const Leaf leaf = leaves_[i];
    if ((leaf.shown | leaf.target) == 0) continue;
    int rung = canShow(i, leaf.shown) ? leaf.shown : 0;
    if (rung > leaf.target && canShow(i, leaf.target)) rung = leaf.target;
    if (rung < floorOf(i) && canShow(i, 1)) rung = 1;
    show(i, rung);
    splats += costAt(i, rung);
  }
  return splats;
}

/// Leaves that wait for a coarser target make do with a still coarser rung, until the rest fits. The first is held.
void Tree::shed(bool visible, uint64_t& splats, uint64_t limit) {
  for (uint32_t i = 0; i < leaves_.size() && splats > limit; ++i) {
    const Leaf leaf = leaves_[i];
    if (leaf.shown <= leaf.target || sights_[i].visible != visible) continue;
    int rung = leaf.target;
    while (!canShow(i, rung)) --rung;
    splats -= costAt(i, leaf.shown) - costAt(i, rung);
    show(i, rung);
  }
}

void Tree::stepUp(const Step& step, uint64_t& splats, uint64_t limit) {
  const int shown = leaves_[step.leaf].shown;
  if (step.rung <= shown || !canShow(step.leaf, step.rung)) return;
  // Without its first rung, a leaf would have nothing to fall back on.
  if (!canShow(step.leaf, 1) && stateAt(step.leaf, 1) != FileState::kBroken) return;
  const uint32_t cost = costAt(step.leaf, step.rung) - costAt(step.leaf, shown);
  if (splats + cost > limit) return;
  splats += cost;
  show(step.leaf, step.rung);
}

/// The rung to fetch next on the way to `target`.
int Tree::steppingStone(uint32_t leaf, int target) const {
  const int shown = leaves_[leaf].shown;
  if (canShow(leaf, target)) return target;
  int stone = target;
  while (stone > shown && costAt(leaf, stone) * kStoneBelowTarget > costAt(leaf, target)) --stone;
  const bool helps = stone > shown && costAt(leaf, stone) >= costAt(leaf, shown) * kStoneAboveShown;
  return helps && stateAt(leaf, stone) < FileState::kFailing ? stone : target;
}

void Tree::askForFiles(uint32_t i) {
  const Leaf leaf = leaves_[i];
  const Sight sight = sights_[i];
  const int rank = leaf.shown == 0 ? sight.presence : sight.rank - rungAt(i, leaf.shown).fineness;
  Urgency urgency = sight.visible ? Urgency::kDetail : Urgency::kOutOfView;
  if (leaf.shown < floorOf(i)) urgency = Urgency::kHole;
  const auto need = static_cast<uint16_t>(static_cast<int>(urgency) * kRanks + std::clamp(rank, 0, kRanks - 1));
  // A broken file stays wanted, so that it is tried again, but is not waited for.
  const auto ask = [&](int rung) {
    FileUse& use = uses_[rungAt(i, rung).file];
    use.need = std::max(use.need, need);
    return stateAt(i, rung) != FileState::kBroken;
  };
  if (!canShow(i, 1) && ask(1)) return;
  if (leaf.target < leaf.shown) ask(leaf.target);
  for (int rung = leaf.target; rung > leaf.shown && !ask(steppingStone(i, rung));) --rung;
}

void Tree::report() {
  std::ranges::fill(uses_.span(), FileUse{});
  run_count_ = 0;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    const Leaf leaf = leaves_[i];
    if (leaf.shown != leaf.target) askForFiles(i);
    if (leaf.shown == 0) continue;
    const Rung& rung = rungAt(i, leaf.shown);
    uses_[rung.file].held = uses_[rungAt(i, 1).file].held = 1;
    Run* last = run_count_ > 0 ? &runs_[run_count_ - 1] : nullptr;
    if (last && last->file == rung.file && last->level == rung.level && last->offset + last->count == rung.offset &&
        last->offset >> kRunBits == rung.offset >> kRunBits) {
      last->count += rung.count;
    } else {
      runs_[run_count_++] = {rung.file, rung.offset, rung.count, rung.level};
    }
  }
}

}  // namespace splatpack::lod
