#include "lod/file_selector.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace splatpack::lod {
namespace {

/// Fetching and keeping a splat costs this fraction of what drawing one costs.
constexpr float kFetchShare = 0.08F;
/// A request costs as much as fetching this many more splats. With a very small budget the cost is reduced, or no small
/// file would ever be selected.
constexpr float kRequestSplats = 4500;
constexpr float kMaxRequestShare = 0.01F;
/// A file's benefit is multiplied by these if it has arrived or has been requested, so that small camera moves do not
/// swap files.
constexpr float kReadyBonus = 1.5F;
constexpr float kWantedBonus = 1.3F;
/// The price of a splat is found by bisection in `kSearchSteps` steps, between this fraction of the unrestricted price
/// and twice that price.
constexpr float kLowestPrice = 1.0F / 128;
constexpr int kSearchSteps = 4;
/// With more offers than this, the search would take too much of a frame. The price is then a fixed fraction of the
/// unrestricted one.
constexpr uint32_t kMaxSearchedOffers = 1 << 14;
constexpr float kUnsearchedPrice = 0.25F;

using Option = FileSelector::Option;

float gainOf(Option from, Option to, float splat_price) {
  return from.error - to.error - splat_price * (to.splats - from.splats);
}

float sizeOf(const File& file) { return file.required ? 0 : static_cast<float>(file.splats); }

}  // namespace

Status FileSelector::reserve(uint64_t leaves, uint64_t offers) {
  SPLATPACK_TRY(grow(leaves_, leaves));
  return grow(offers_, offers);
}

void FileSelector::addLeaf(Option base) { leaves_[leaf_count_++].base = base; }

void FileSelector::addOffer(File& file, Option option) {
  if (file.last_offer == 0) files_.push_back(&file);
  offers_[offer_count_++] = {option, leaf_count_ - 1, file.last_offer};
  file.last_offer = offer_count_;
}

/// Returns the error that a file would remove in addition to the selected files, for each splat that it holds. The
/// value can only fall as more files are selected.
float FileSelector::benefit(const File& file, float splat_price) const {
  float gain = 0;
  for (uint32_t i = file.last_offer; i > 0; i = offers_[i - 1].previous) {
    const Offer& offer = offers_[i - 1];
    gain += std::max(0.0F, gainOf(leaves_[offer.leaf].chosen, offer.option, splat_price));
  }
  return gain * (file.ready ? kReadyBonus : 1) * (file.wanted ? kWantedBonus : 1) /
         (file.required ? 1 : sizeOf(file) + request_splats_);
}

/// Selects files greedily, requiring each drawn splat to remove `splat_price` of error. Returns how many splats are
/// then drawn.
float FileSelector::selectAt(float splat_price, const Limits& limits) {
  float drawn = 0;
  float held = 0;
  for (Leaf& leaf : leaves_.span().first(leaf_count_)) {
    leaf = {leaf.base, leaf.base, nullptr};
    drawn += leaf.base.splats;
  }
  queue_.clear();
  const auto enqueue = [&](float file_benefit, uint32_t index) {
    if (!(file_benefit > kFetchShare * limits.splat_price)) return;
    queue_.push_back(uint64_t{std::bit_cast<uint32_t>(file_benefit)} << 32 | index);
    std::push_heap(queue_.data(), queue_.data() + queue_.size());
  };
  for (uint32_t i = 0; i < files_.size(); ++i) {
    files_[i]->users = 0;
    enqueue(benefit(*files_[i], splat_price), i);
  }

  while (!queue_.empty()) {
    std::pop_heap(queue_.data(), queue_.data() + queue_.size());
    const uint64_t entry = queue_.back();
    queue_.pop_back();
    File& file = *files_[static_cast<uint32_t>(entry)];
    // If files are large compared with the budget, one file may exceed the limit. Otherwise the scene would stay coarse
    // for ever.
    const bool starved = drawn < limits.drawn / 2 && held <= std::max(0.0F, limits.held);
    if (held + sizeOf(file) > limits.held && !starved && !file.required) continue;
    const float now = benefit(file, splat_price);
    if (std::bit_cast<uint32_t>(now) < entry >> 32) {
      enqueue(now, static_cast<uint32_t>(entry));
      continue;
    }
    held += sizeOf(file);
    for (uint32_t i = file.last_offer; i > 0; i = offers_[i - 1].previous) {
      const Offer& offer = offers_[i - 1];
      Leaf& leaf = leaves_[offer.leaf];
      if (!(gainOf(leaf.chosen, offer.option, splat_price) > 0)) continue;
      ++file.users;
      if (leaf.file && --leaf.file->users == 0) held -= sizeOf(*leaf.file);
      drawn += offer.option.splats - leaf.chosen.splats;
      leaf.chosen = offer.option;
      leaf.file = &file;
    }
  }
  return drawn;
}

void FileSelector::select(Limits limits) {
  request_splats_ = std::clamp(kMaxRequestShare * limits.drawn, 1.0F, kRequestSplats);
  // The best files depend on how finely the leaves can be drawn. So search for the price at which the whole budget is
  // spent.
  const bool searches = offer_count_ <= kMaxSearchedOffers;
  float low = limits.splat_price * (searches ? kLowestPrice : kUnsearchedPrice);
  float high = limits.splat_price * 2;
  for (int step = 0; searches && step < kSearchSteps && low > 0; ++step) {
    const float middle = std::sqrt(low) * std::sqrt(high);
    (selectAt(middle, limits) > limits.drawn ? low : high) = middle;
  }
  selectAt(low, limits);
  for (File* file : files_) {
    file->allowed = file->required || file->users > 0;
    file->last_offer = 0;
  }
  files_.clear();
  leaf_count_ = offer_count_ = 0;
}

}  // namespace splatpack::lod
