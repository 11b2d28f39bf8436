#include "formats/sog/site_index.hpp"

#include <cmath>
#include <numeric>

#include "core/json_text.hpp"

namespace splatpack::sog {
namespace {

/// A table of this many leaves is about 7 KB gzipped.
constexpr size_t kMaxTableLeaves = 128;

uint64_t sumOf(std::span<const uint64_t> counts) { return std::accumulate(counts.begin(), counts.end(), uint64_t{0}); }

/// Appends the minimum and maximum corners, each rounded outward to a short decimal. An empty box is written as zeros.
void appendCorners(const Bounds& bounds, std::vector<double>& corners) {
  constexpr double kStepsAcross = 100;
  double extent = 0;
  for (size_t axis = 0; axis < 3; ++axis) extent = std::max(extent, double{bounds.max[axis]} - bounds.min[axis]);
  if (!(bounds.min[0] <= bounds.max[0])) {
    corners.insert(corners.end(), 6, 0);
    return;
  }
  double step = 1e-30;
  while (10 * step * kStepsAcross <= extent) step *= 10;
  constexpr double kLargest = 3.4e38;
  for (const float low : bounds.min) corners.push_back(std::max(std::floor(low / step) * step, -kLargest));
  for (const float high : bounds.max) corners.push_back(std::min(std::ceil(high / step) * step, kLargest));
}

}  // namespace

SiteIndex::SiteIndex(std::vector<std::vector<uint64_t>> counts, uint64_t piece_splats) : bounds_(counts[0].size()) {
  const size_t leaves = bounds_.size();
  for (size_t index = 0; index < counts.size(); ++index) {
    Level& level = levels_.emplace_back(Level{std::move(counts[index])});
    // The coarsest level is drawn first, so its pieces must be large enough for the root to name them.
    if (index + 1 == counts.size()) level.piece_leaves = branchLeaves();
    const uint64_t total = sumOf(level.counts);
    while (level.piece_leaves < leaves && 2 * level.piece_leaves * total <= piece_splats * leaves) {
      level.piece_leaves *= 2;
    }
    level.hashes.resize(leaves / level.piece_leaves);
    for (size_t first = 0; first < leaves; first += level.piece_leaves) {
      Part part{.level = index};
      for (size_t leaf = first; leaf < first + level.piece_leaves; ++leaf) {
        if (level.counts[leaf] > 0) part.leaves.push_back(leaf);
        part.count += level.counts[leaf];
      }
      if (part.count > 0) parts_.push_back(std::move(part));
    }
  }
}

/// Returns the number of leaves in a branch, or 1 if the root lists the leaves itself.
size_t SiteIndex::branchLeaves() const { return bounds_.size() > kMaxTableLeaves ? kMaxTableLeaves : 1; }

void SiteIndex::add(const Part& part, std::string hash, std::span<const Bounds> bounds) {
  Level& level = levels_[part.level];
  level.hashes[part.leaves[0] / level.piece_leaves] = std::move(hash);
  for (size_t i = 0; i < bounds.size(); ++i) unite(bounds[i], bounds_[part.leaves[i]]);
}

/// Describes `count` leaves from `first`, as nodes of `node_leaves` each. The root names the pieces that hold whole
/// branches, and a branch the others.
std::string SiteIndex::describeTable(size_t first, size_t count, size_t node_leaves, bool is_root) const {
  std::vector<double> corners;
  for (size_t node = first; node < first + count; node += node_leaves) {
    Bounds bounds;
    for (const Bounds& leaf : std::span(bounds_).subspan(node, node_leaves)) unite(leaf, bounds);
    appendCorners(bounds, corners);
  }
  std::vector<JsonText> counts;
  std::vector<JsonText> pieces;
  for (const Level& level : levels_) {
    std::vector<uint64_t> sums;
    for (size_t node = first; node < first + count; node += node_leaves) {
      sums.push_back(sumOf(std::span(level.counts).subspan(node, node_leaves)));
    }
    counts.push_back(JsonText::array(sums));
    const bool is_named_here = (level.piece_leaves >= branchLeaves()) == is_root;
    const size_t named = is_named_here ? count / level.piece_leaves : 0;
    pieces.push_back(JsonText::array(std::span(level.hashes).subspan(first / level.piece_leaves, named)));
  }
  JsonObject table;
  table.add("bounds", JsonText::array(corners)).add("counts", JsonText::array(counts));
  return table.add("pieces", JsonText::array(pieces)).members();
}

std::vector<std::string> SiteIndex::describeBranches() const {
  std::vector<std::string> branches;
  for (size_t first = 0; branchLeaves() > 1 && first < bounds_.size(); first += branchLeaves()) {
    branches.push_back('{' + describeTable(first, branchLeaves(), 1, false) + '}');
  }
  return branches;
}

std::string SiteIndex::describeRoot(const std::vector<std::string>& branch_hashes) const {
  std::vector<size_t> piece_leaves;
  for (const Level& level : levels_) piece_leaves.push_back(level.piece_leaves);
  JsonObject root;
  root.add("leaves", bounds_.size()).add("pieceLeaves", JsonText::array(piece_leaves));
  root.add("branches", JsonText::array(branch_hashes));
  return root.addMembers(describeTable(0, bounds_.size(), branchLeaves(), true)).members();
}

}  // namespace splatpack::sog
