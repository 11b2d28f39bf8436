#include "lod/tree.hpp"

#include <cmath>
#include <utility>

namespace splatpack::lod {
namespace {

/// Neighbours in a file are drawn as one run, but not across a multiple of 2¹⁴ splats: a run that changes is copied
/// again as a whole.
constexpr int kRunBits = 14;

/// A level on the way to the target is fetched if it is this much smaller than that, and this much larger than what
/// is on display.
constexpr uint64_t kStoneBelowTarget = 8;
constexpr uint64_t kStoneAboveShown = 4;

}  // namespace

Status Tree::allocate(TreeSize size, const Tree* sibling) {
  scene_ = sibling ? sibling->scene_ : std::make_shared<Scene>();
  if (!sibling) {
    SPLATPACK_TRY(scene_->files.allocate(size.files));
    SPLATPACK_TRY(scene_->occupancy.allocate(size.leaves));
  }
  SPLATPACK_TRY(visibility_.allocate(size.leaves));
  level_count_ = size.levels;
  SPLATPACK_TRY(boxes_.allocate((uint64_t{size.leaves} + 3) / 4));
  SPLATPACK_TRY(sights_.allocate(uint64_t{boxes_.size()} * 4));
  SPLATPACK_TRY(weights_.allocate(sights_.size()));
  SPLATPACK_TRY(leaves_.allocate(size.leaves));
  SPLATPACK_TRY(rungs_.allocate(uint64_t{size.leaves} * size.levels));
  SPLATPACK_TRY(runs_.allocate(size.leaves));
  SPLATPACK_TRY(states_.allocate(size.files));
  return uses_.allocate(size.files);
}

void Tree::setLeaves(uint32_t first, const LeafBatch& batch) {
  const size_t count = leaves_.size();
  const int shown_level = leaves_[first].shown > 0 ? rungAt(first, leaves_[first].shown).level : kHidden;
  for (size_t given = 0; given < batch.bounds.size() / 6; ++given) {
    const uint32_t i = first + given;
    const auto bound = batch.bounds.subspan(given * 6, 6);
    boxes_[i / 4].set(i % 4, bound);
    occupancy().setBound(i, bound);
    Leaf& leaf = leaves_[i] = {};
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
      if (level == shown_level) leaf.shown = leaf.target = leaf.height;
      if (batch.offsets[at] == kInBranch) continue;
      File& file = scene_->files[batch.files[at]];
      const uint64_t end = uint64_t{batch.offsets[at]} + batch.counts[at];
      file.splats = std::clamp<uint64_t>(end, file.splats, UINT32_MAX);
    }
    leaf.top = topOf(i);
  }
  uint8_t coarsest = 0;
  for (uint32_t i = 0; i < count; ++i) coarsest = std::max(coarsest, rungAt(i, 1).level);
  for (uint32_t i = 0; i < count; ++i) leaves_[i].grounded = leaves_[i].height > 0 && rungAt(i, 1).level == coarsest;
}

void Tree::look(std::span<const Eye> eyes, int level, bool is_solid) {
  measure(boxes_.span(), eyes, sights_.span());
  weigh(occupancy().boxes(), eyes, weights_.span());
  if (is_solid && level != kHidden) visibility_.correct(occupancy(), eyes, weights_.span());
  if (level == level_) return;
  joining_ |= level_ == kHidden;
  level_ = level;
  for (uint32_t i = 0; i < leaves_.size(); ++i) leaves_[i].top = topOf(i);
}

uint8_t Tree::topOf(uint32_t leaf) const {
  uint8_t top = leaves_[leaf].height;
  while (level_ != kAnyLevel && top > 0 && rungAt(leaf, top).level != level_) --top;
  return top;
}

void Tree::show(uint32_t leaf, int rung) {
  changed_ |= leaves_[leaf].shown != rung;
  leaves_[leaf].shown = static_cast<uint8_t>(rung);
}

/// Detail ends where a leaf's splats are a pixel apart.
int Tree::usefulRungOf(uint32_t i) const {
  const Leaf leaf = leaves_[i];
  int rung = level_ == kAnyLevel ? leaf.grounded : leaf.top;
  if (floorOf(i) > 0) rung = std::max(rung, standInOf(i));
  for (; rung < leaf.top; ++rung) {
    const int gap = sights_[i].rank - finenessAt(i, rung) + (rung < leaf.last_target ? kHysteresis : 0);
    if (gap < kRankOfOnePixel) break;
  }
  return rung;
}

/// Puts every target on its floor and allows every file. Gives the splats of the targets.
uint64_t Tree::resetTargets(bool forget) {
  changed_ = joining_ = false;
  for (size_t i = 0; File& file : files()) {
    file.allowed = true;
    file.required = false;
    file.users = 0;
    file.ready = states_[i++] == FileState::kReady;
  }
  uint64_t splats = 0;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    Leaf& leaf = leaves_[i];
    leaf.last_target = forget ? 0 : leaf.target;
    leaf.target = static_cast<uint8_t>(floorOf(i));
    leaf.useful = static_cast<uint8_t>(usefulRungOf(i));
    splats += costAt(i, leaf.target);
  }
  return splats;
}

/// Marks the files of the coarsest level under each target as required, and adds each file in use to the totals once.
void Tree::markFiles(FileTotals& totals) {
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    const Leaf leaf = leaves_[i];
    if (leaf.target == 0) continue;
    if (leaf.grounded && !std::exchange(fileAt(i, 1).required, true)) totals.required += fileAt(i, 1).splats;
    File& file = fileAt(i, leaf.target);
    if (level_ == kAnyLevel && !file.required && file.users++ == 0) totals.others += file.splats;
  }
}

/// Takes each target back to the leaf's coarsest level, and tells the selector of its finer ones down to `least_merit`.
/// Only those leaves can step up again. Adds the targets to `splats`, and theirs to `offered` too.
void Tree::offerLeaves(FileSelector& selector, int least_merit, uint64_t& splats, uint64_t& offered) {
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    Leaf& leaf = leaves_[i];
    // A forced level stays as it is, and so does a leaf that had no room for its coarsest.
    const bool is_free = level_ == kAnyLevel && (leaf.target > 0 || !leaf.grounded);
    if (is_free) leaf.target = std::min<int>(leaf.target, leaf.grounded ? standInOf(i) : 0);
    const int base = leaf.target;
    splats += costAt(i, base);
    const auto matters = [&](int rung) { return rung <= leaf.useful && meritOf(i, rung - 1, rung) >= least_merit; };
    if (!is_free || !matters(base + 1)) {
      leaf.useful = leaf.target;
      continue;
    }
    offered += costAt(i, base);
    const auto option_at = [&](int rung) {
      const auto count = static_cast<float>(costAt(i, rung));
      return FileSelector::Option{weights_[i] / std::sqrt(std::max(count, 0.25F)), count};
    };
    selector.addLeaf(option_at(base));
    for (int rung = base + 1; matters(rung); ++rung) {
      if (stateAt(i, rung) != FileState::kBroken) selector.addOffer(fileAt(i, rung), option_at(rung));
    }
  }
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
  // A rung that the step skips may be at hand, and serves until the step's own has arrived.
  int rung = step.rung;
  while (rung > shown && !canShow(step.leaf, rung)) --rung;
  if (rung <= shown) return;
  // Without its coarsest level, a leaf would have nothing to fall back on.
  if (leaves_[step.leaf].grounded && !canShow(step.leaf, 1) && stateAt(step.leaf, 1) != FileState::kBroken) return;
  const uint32_t cost = costAt(step.leaf, rung) - costAt(step.leaf, shown);
  if (splats + cost > limit) return;
  splats += cost;
  show(step.leaf, rung);
}

/// The rung to fetch next on the way to `target`.
int Tree::steppingStone(uint32_t leaf, int target) const {
  const int shown = leaves_[leaf].shown;
  if (canShow(leaf, target)) return target;
  int stone = target;
  const auto suits = [&](int rung) {
    return mayUse(leaf, rung) && costAt(leaf, rung) * kStoneBelowTarget <= costAt(leaf, target);
  };
  while (stone > shown && !suits(stone)) --stone;
  const bool helps = stone > shown && costAt(leaf, stone) >= costAt(leaf, shown) * kStoneAboveShown;
  return helps && stateAt(leaf, stone) < FileState::kFailing ? stone : target;
}

void Tree::askForFiles(uint32_t i) {
  const Leaf leaf = leaves_[i];
  const Sight sight = sights_[i];
  const int error = weightMerit(i) - kMeritOfOne - finenessAt(i, leaf.shown) / 2;
  const int rank = leaf.shown == 0 ? sight.presence : kRankOfOnePixel + error / 2;
  Urgency urgency = sight.visible || leaf.shown > 0 ? Urgency::kDetail : Urgency::kOutOfView;
  if (leaf.shown < floorOf(i)) urgency = Urgency::kHole;
  const auto need = static_cast<uint16_t>(static_cast<int>(urgency) * kRanks + std::clamp(rank, 0, kRanks - 1));
  // A broken file stays wanted, so that it is tried again, but is not waited for.
  const auto ask = [&](int rung) {
    FileUse& use = uses_[rungAt(i, rung).file];
    use.need = std::max(use.need, need);
    return stateAt(i, rung) != FileState::kBroken;
  };
  if (leaf.grounded && !canShow(i, 1) && ask(1)) return;
  if (leaf.target < leaf.shown) ask(leaf.target);
  for (int rung = leaf.target; rung > leaf.shown; --rung) {
    if ((rung == leaf.target || mayUse(i, rung)) && ask(steppingStone(i, rung))) return;
  }
}

void Tree::report() {
  std::ranges::fill(uses_.span(), FileUse{});
  run_count_ = 0;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    const Leaf leaf = leaves_[i];
    if (leaf.target > 0) fileAt(i, leaf.target).wanted = true;
    if (leaf.shown != leaf.target) askForFiles(i);
    if (leaf.shown == 0) continue;
    const Rung& rung = rungAt(i, leaf.shown);
    uses_[rung.file].held = 1;
    if (leaf.grounded) uses_[rungAt(i, 1).file].held = 1;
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
