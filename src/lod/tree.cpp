#include "lod/tree.hpp"

#include <cmath>
#include <utility>

namespace splatpack::lod {
namespace {

/// Leaves that are adjacent in a file are drawn as one run, but a run never crosses a multiple of 2¹⁴ splats. This
/// limits the cost of a change, since a run that changes is copied again whole.
constexpr int kRunBits = 14;

/// An intermediate level is fetched before the target if the target has at least `kIntermediateBelowTarget` times its
/// splats, and it has at least `kIntermediateAboveShown` times the splats that are shown.
constexpr uint64_t kIntermediateBelowTarget = 8;
constexpr uint64_t kIntermediateAboveShown = 4;

}  // namespace

Status Tree::allocate(TreeSize size, const Tree* sibling) {
  scene_ = sibling ? sibling->scene_ : std::make_shared<SharedScene>();
  if (!sibling) {
    SPLATPACK_TRY(scene_->files.allocate(size.files));
    SPLATPACK_TRY(scene_->occupancy.allocate(size.leaves));
  }
  SPLATPACK_TRY(visibility_.allocate(size.leaves));
  level_count_ = size.levels;
  SPLATPACK_TRY(boxes_.allocate((uint64_t{size.leaves} + 3) / 4));
  SPLATPACK_TRY(metrics_.allocate(uint64_t{boxes_.size()} * 4));
  SPLATPACK_TRY(weights_.allocate(metrics_.size()));
  SPLATPACK_TRY(leaves_.allocate(size.leaves));
  SPLATPACK_TRY(tiers_.allocate(uint64_t{size.leaves} * size.levels));
  SPLATPACK_TRY(runs_.allocate(size.leaves));
  SPLATPACK_TRY(states_.allocate(size.files));
  return uses_.allocate(size.files);
}

void Tree::setLeaves(uint32_t first, const LeafBatch& batch) {
  const size_t count = leaves_.size();
  const int shown_level = leaves_[first].shown > 0 ? tierAt(first, leaves_[first].shown).level : kHidden;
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
      tiers_[leaf.height++ * count + i] = {cost,
                                           static_cast<uint32_t>(batch.files[at]),
                                           batch.offsets[at],
                                           batch.counts[at],
                                           static_cast<uint8_t>(level),
                                           densityRankOf(cost)};
      if (level == shown_level) leaf.shown = leaf.target = leaf.height;
      if (batch.offsets[at] == kInBranch) continue;
      File& file = scene_->files[batch.files[at]];
      const uint64_t end = uint64_t{batch.offsets[at]} + batch.counts[at];
      file.splats = std::clamp<uint64_t>(end, file.splats, UINT32_MAX);
    }
    leaf.top = topOf(i);
  }
  uint8_t coarsest = 0;
  for (uint32_t i = 0; i < count; ++i) coarsest = std::max(coarsest, tierAt(i, 1).level);
  for (uint32_t i = 0; i < count; ++i)
    leaves_[i].has_coarsest = leaves_[i].height > 0 && tierAt(i, 1).level == coarsest;
}

void Tree::setCameras(std::span<const Eye> eyes, int level, bool is_solid) {
  measure(boxes_.span(), eyes, metrics_.span());
  computeWeights(occupancy().boxes(), eyes, weights_.span());
  if (is_solid && level != kHidden) visibility_.correct(occupancy(), eyes, weights_.span());
  if (level == level_) return;
  joining_ |= level_ == kHidden;
  level_ = level;
  for (uint32_t i = 0; i < leaves_.size(); ++i) leaves_[i].top = topOf(i);
}

uint8_t Tree::topOf(uint32_t leaf) const {
  uint8_t top = leaves_[leaf].height;
  while (level_ != kAnyLevel && top > 0 && tierAt(leaf, top).level != level_) --top;
  return top;
}

void Tree::show(uint32_t leaf, int tier) {
  changed_ |= leaves_[leaf].shown != tier;
  leaves_[leaf].shown = static_cast<uint8_t>(tier);
}

/// Returns the highest tier that adds visible detail, which is the first whose splats are less than a pixel apart.
int Tree::usefulTierOf(uint32_t i) const {
  const Leaf leaf = leaves_[i];
  int tier = level_ == kAnyLevel ? leaf.has_coarsest : leaf.top;
  if (minTierOf(i) > 0) tier = std::max(tier, fallbackTierOf(i));
  for (; tier < leaf.top; ++tier) {
    const int gap = metrics_[i].rank - densityRankAt(i, tier) + (tier < leaf.last_target ? kHysteresis : 0);
    if (gap < kRankOfOnePixel) break;
  }
  return tier;
}

/// Resets every target to its minimum tier, and allows every file. Returns the total splats of the targets.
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
    leaf.target = static_cast<uint8_t>(minTierOf(i));
    leaf.useful = static_cast<uint8_t>(usefulTierOf(i));
    splats += costAt(i, leaf.target);
  }
  return splats;
}

/// For each leaf with a target, marks the file of its coarsest level as required. Adds each file in use to `totals`
/// once.
void Tree::markFiles(FileTotals& totals) {
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    const Leaf leaf = leaves_[i];
    if (leaf.target == 0) continue;
    if (leaf.has_coarsest && !std::exchange(fileAt(i, 1).required, true)) totals.required += fileAt(i, 1).splats;
    File& file = fileAt(i, leaf.target);
    if (level_ == kAnyLevel && !file.required && file.users++ == 0) totals.others += file.splats;
  }
}

/// Resets each target to the leaf's coarsest level, and offers the selector its finer levels whose priority is at least
/// `min_priority`. Only leaves with such offers can step up again. Adds the splats of all targets to `splats`, and
/// those of the offered leaves to `offered`.
void Tree::offerLeaves(FileSelector& selector, int min_priority, uint64_t& splats, uint64_t& offered) {
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    Leaf& leaf = leaves_[i];
    // A forced level is left unchanged, and so is a leaf whose coarsest level did not fit in the budget.
    const bool is_free = level_ == kAnyLevel && (leaf.target > 0 || !leaf.has_coarsest);
    if (is_free) leaf.target = std::min<int>(leaf.target, leaf.has_coarsest ? fallbackTierOf(i) : 0);
    const int base = leaf.target;
    splats += costAt(i, base);
    const auto matters = [&](int tier) { return tier <= leaf.useful && priorityOf(i, tier - 1, tier) >= min_priority; };
    if (!is_free || !matters(base + 1)) {
      leaf.useful = leaf.target;
      continue;
    }
    offered += costAt(i, base);
    const auto option_at = [&](int tier) {
      const auto count = static_cast<float>(costAt(i, tier));
      return FileSelector::Option{weights_[i] / std::sqrt(std::max(count, 0.25F)), count};
    };
    selector.addLeaf(option_at(base));
    for (int tier = base + 1; matters(tier); ++tier) {
      if (stateAt(i, tier) != FileState::kBroken) selector.addOffer(fileAt(i, tier), option_at(tier));
    }
  }
}

/// Makes the changes that need no free budget. Returns how many splats are then shown.
uint64_t Tree::stepDown() {
  uint64_t splats = 0;
  for (uint32_t i = 0; i < leaves_.size(); ++i) {
    const Leaf leaf = leaves_[i];
    if ((leaf.shown | leaf.target) == 0) continue;
    int tier = canShow(i, leaf.shown) ? leaf.shown : 0;
    if (tier > leaf.target && canShow(i, leaf.target)) tier = leaf.target;
    if (tier < minTierOf(i) && canShow(i, 1)) tier = 1;
    show(i, tier);
    splats += costAt(i, tier);
  }
  return splats;
}

/// Frees budget from leaves that are waiting for the file of a coarser target, by showing an even coarser tier until
/// the total fits. Tier 1 is always available, since its file is kept.
void Tree::reduceToBudget(bool visible, uint64_t& splats, uint64_t limit) {
  for (uint32_t i = 0; i < leaves_.size() && splats > limit; ++i) {
    const Leaf leaf = leaves_[i];
    if (leaf.shown <= leaf.target || metrics_[i].visible != visible) continue;
    int tier = leaf.target;
    while (!canShow(i, tier)) --tier;
    splats -= costAt(i, leaf.shown) - costAt(i, tier);
    show(i, tier);
  }
}

void Tree::stepUp(const LevelStep& step, uint64_t& splats, uint64_t limit) {
  const int shown = leaves_[step.leaf].shown;
  // A tier that the step skips may already be loaded. Show that until the step's own file arrives.
  int tier = step.tier;
  while (tier > shown && !canShow(step.leaf, tier)) --tier;
  if (tier <= shown) return;
  // Without its coarsest level, a leaf would have nothing to fall back on.
  if (leaves_[step.leaf].has_coarsest && !canShow(step.leaf, 1) && stateAt(step.leaf, 1) != FileState::kBroken) return;
  const uint32_t cost = costAt(step.leaf, tier) - costAt(step.leaf, shown);
  if (splats + cost > limit) return;
  splats += cost;
  show(step.leaf, tier);
}

/// Returns the tier to fetch next on the way to `target`.
int Tree::nextTierToFetch(uint32_t leaf, int target) const {
  const int shown = leaves_[leaf].shown;
  if (canShow(leaf, target)) return target;
  int intermediate = target;
  const auto suits = [&](int tier) {
    return mayUse(leaf, tier) && costAt(leaf, tier) * kIntermediateBelowTarget <= costAt(leaf, target);
  };
  while (intermediate > shown && !suits(intermediate)) --intermediate;
  const bool helps =
      intermediate > shown && costAt(leaf, intermediate) >= costAt(leaf, shown) * kIntermediateAboveShown;
  return helps && stateAt(leaf, intermediate) < FileState::kFailing ? intermediate : target;
}

void Tree::askForFiles(uint32_t i) {
  const Leaf leaf = leaves_[i];
  const LeafMetrics metrics = metrics_[i];
  const int error = weightPriority(i) - kPriorityOfOne - densityRankAt(i, leaf.shown) / 2;
  const int rank = leaf.shown == 0 ? metrics.hole_rank : kRankOfOnePixel + error / 2;
  Urgency urgency = metrics.visible || leaf.shown > 0 ? Urgency::kDetail : Urgency::kOutOfView;
  if (leaf.shown < minTierOf(i)) urgency = Urgency::kHole;
  const auto need = static_cast<uint16_t>(static_cast<int>(urgency) * kRanks + std::clamp(rank, 0, kRanks - 1));
  // A broken file stays wanted, so that it is tried again, but is not waited for.
  const auto ask = [&](int tier) {
    FileUse& use = uses_[tierAt(i, tier).file];
    use.need = std::max(use.need, need);
    return stateAt(i, tier) != FileState::kBroken;
  };
  if (leaf.has_coarsest && !canShow(i, 1) && ask(1)) return;
  if (leaf.target < leaf.shown) ask(leaf.target);
  for (int tier = leaf.target; tier > leaf.shown; --tier) {
    if ((tier == leaf.target || mayUse(i, tier)) && ask(nextTierToFetch(i, tier))) return;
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
    const Tier& tier = tierAt(i, leaf.shown);
    uses_[tier.file].held = 1;
    if (leaf.has_coarsest) uses_[tierAt(i, 1).file].held = 1;
    SplatRun* last = run_count_ > 0 ? &runs_[run_count_ - 1] : nullptr;
    if (last && last->file == tier.file && last->level == tier.level && last->offset + last->count == tier.offset &&
        last->offset >> kRunBits == tier.offset >> kRunBits) {
      last->count += tier.count;
    } else {
      runs_[run_count_++] = {tier.file, tier.offset, tier.count, tier.level};
    }
  }
}

}  // namespace splatpack::lod
