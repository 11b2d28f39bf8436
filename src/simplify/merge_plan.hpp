#pragma once

#include <span>

#include "raster/key_sort.hpp"
#include "raster/table.hpp"
#include "simplify/cluster.hpp"

namespace splatpack::simplifier {

/// Joins the clusters that two splats are in.
struct Merge {
  uint32_t a, b;
  /// Never less than that of a merge which made either cluster.
  float cost;
};

/// Finds the merges that take a cell down to one splat, cheapest first. The first k of them are the way to remove k
/// splats, so one plan serves every count, and costs tell how to share a count among cells.
///
/// Each round orders the clusters along a space-filling curve, finds each one's cheapest partner among its neighbours
/// on the curve, and merges the cheapest pairs. The curve lies another way in each round, so its jumps hide no pair.
class MergePlanner {
 public:
  Status begin(const SplatTable& splats, std::span<const float> exposure, float unit);
  /// Before the first round: makes the next `count` splats a leaf. Merges across leaves cost `kCostAcrossLeaves`.
  void addLeaf(size_t count);
  /// Before the first round: makes the costs suit close views of an object. They then follow the SH of the splats and
  /// their `measureContrast`, and small splats count for more.
  Status suitCloseViews(const SplatTable& splats, std::span<const float> contrast);
  /// Runs a round. Gives the number of clusters that are left, and is done when that is 1.
  size_t step();
  std::span<const Merge> merges() const { return merges_.span().first(merge_count_); }

 private:
  PairDetails detailsOf(const std::array<uint32_t, 4>& first, const std::array<uint32_t, 4>& second) const;
  void mergeDetails(uint32_t a, uint32_t b, uint32_t kept);
  void orderAlongCurve();
  void findPartners();
  void mergeCheapest();
  void sortMerges();
  uint32_t rootOf(uint32_t splat) const;

  /// By the splat that names each.
  Buffer<Cluster> clusters_;
  /// The same, or empty if the plan is not for close views.
  Buffer<CloseDetail> details_;
  /// The splat whose cluster each was merged into, or itself.
  Buffer<uint32_t> parents_;
  /// The cost of the last merge into each cluster.
  Buffer<float> costs_;
  /// The clusters that are left.
  Buffer<uint32_t> live_;
  size_t live_count_ = 0;
  /// The same clusters, as a column for each field.
  Buffer<float> columns_;
  /// For each, the bits of its cheapest merge's cost, with the partner's place in the lowest of them.
  Buffer<int32_t> offers_;
  Buffer<Keyed> keys_;
  Buffer<Merge> merges_;
  size_t merge_count_ = 0;
  size_t in_leaves_ = 0;
  uint32_t round_ = 0;
};

}  // namespace splatpack::simplifier
