#include "write/bisect.hpp"

#include <algorithm>
#include <numeric>

namespace splatpack {
namespace {

/// A cut is chosen from about this many of a cluster's points.
constexpr size_t kSamples = 192;
constexpr int kCutRounds = 3;

using PaddedVector = std::array<Float4, Vectors::kMaxWidth / 4>;
using Members = std::span<uint32_t>;

float sumLanes(Float4 a) { return (a.lane<0>() + a.lane<1>()) + (a.lane<2>() + a.lane<3>()); }

/// A run of the members' list. `need` is zero when its points are all alike.
struct MemberRun {
  float need;
  uint32_t first;
  uint32_t count;

  bool operator<(const MemberRun& other) const { return need != other.need ? need < other.need : first > other.first; }
};

class Splitter {
 public:
  Splitter(const Vectors& points, Weights weights) : points_(points), weights_(weights), groups_(points.width() / 4) {}

  /// The weighted sum of squared distances to the mean.
  float error(Members members) const {
    // Measured from one of the points, so that little cancels and equal points give exactly zero.
    const PaddedVector origin = rowOf(members[0]);
    PaddedVector sum{};
    Float4 squares = 0.0F;
    float total_weight = 0;
    for (const uint32_t member : members) {
      const float weight = weightOf(weights_, member);
      total_weight += weight;
      Float4 own = 0.0F;
      for (size_t g = 0; g < groups_; ++g) {
        const Float4 offset = points_.load(member, 4 * g) - origin[g];
        sum[g] = sum[g] + offset * weight;
        own = own + offset * offset;
      }
      squares = squares + own * weight;
    }
    const float total = sumLanes(squares);
    return total == 0 ? 0 : std::max(1e-6F * total, total - dot(sum, sum) / total_weight);
  }

  /// Moves one side of a good cut to the front, and says how many points that is.
  size_t split(Members members) {
    const size_t stride = members.size() / kSamples + 1;
    // A sample may see only equal points where the whole cluster has others.
    if (!chooseCut(members, stride) && !chooseCut(members, 1)) return 0;
    size_t low = 0;
    for (uint32_t& member : members) {
      const bool is_low = !isBeyondCut(member);
      std::swap(member, members[low]);
      low += is_low;
    }
    return low;
  }

 private:
  PaddedVector rowOf(uint32_t member) const {
    PaddedVector row{};
    for (size_t g = 0; g < groups_; ++g) row[g] = points_.load(member, 4 * g);
    return row;
  }

  float dot(const PaddedVector& a, const PaddedVector& b) const {
    Float4 sum = 0.0F;
    for (size_t g = 0; g < groups_; ++g) sum = sum + a[g] * b[g];
    return sumLanes(sum);
  }

  bool isBeyondCut(uint32_t member) const {
    Float4 sum = 0.0F;
    for (size_t g = 0; g < groups_; ++g) sum = sum + (points_.load(member, 4 * g) - through_[g]) * normal_[g];
    return sumLanes(sum) > 0;
  }

  /// Two-means on every `stride`th point, from a cut through their mean that faces the farthest of them.
  bool chooseCut(Members members, size_t stride) {
    const PaddedVector origin = rowOf(members[0]);
    PaddedVector sum{};
    float count = 0;
    for (size_t i = 0; i < members.size(); i += stride) count += addWeighted(members[i], origin, sum);
    for (size_t g = 0; g < groups_; ++g) through_[g] = origin[g] + sum[g] / count;

    float farthest = 0;
    for (size_t i = 0; i < members.size(); i += stride) {
      PaddedVector offset = rowOf(members[i]);
      for (size_t g = 0; g < groups_; ++g) offset[g] = offset[g] - through_[g];
      const float distance = dot(offset, offset) * weightOf(weights_, members[i]);
      if (distance <= farthest) continue;
      farthest = distance;
      normal_ = offset;
    }
    if (farthest == 0) return false;

    for (int round = 0; round < kCutRounds && members.size() > 2; ++round) {
      PaddedVector sums[2]{};
      float counts[2]{};
      for (size_t i = 0; i < members.size(); i += stride) {
        const bool side = isBeyondCut(members[i]);
        counts[side] += addWeighted(members[i], origin, sums[side]);
      }
      if (counts[0] == 0 || counts[1] == 0) break;
      for (size_t g = 0; g < groups_; ++g) {
        const Float4 low = sums[0][g] / counts[0];
        const Float4 high = sums[1][g] / counts[1];
        normal_[g] = high - low;
        through_[g] = origin[g] + (low + high) * 0.5F;
      }
    }
    return true;
  }

  /// Adds a member's weighted offset to `sum`, and returns its weight.
  float addWeighted(uint32_t member, const PaddedVector& from, PaddedVector& sum) const {
    const float weight = weightOf(weights_, member);
    for (size_t g = 0; g < groups_; ++g) sum[g] = sum[g] + (points_.load(member, 4 * g) - from[g]) * weight;
    return weight;
  }

  const Vectors& points_;
  Weights weights_;
  size_t groups_;
  /// The cut: a plane through one point, with a normal.
  PaddedVector through_{};
  PaddedVector normal_{};
};

}  // namespace

Result<bool> bisect(const Vectors& points, Weights weights, const BisectGoal& goal, Buffer<uint32_t>& labels,
                    Vectors& centres) {
  Buffer<uint32_t> members;
  Buffer<MemberRun> heap;
  SPLATPACK_TRY(members.allocate(points.count()));
  SPLATPACK_TRY(labels.allocate(points.count()));
  SPLATPACK_TRY(heap.allocate(goal.max_clusters));
  std::iota(members.data(), members.data() + members.size(), 0U);

  Splitter splitter(points, weights);
  size_t size = 0;
  double total_need = 0;
  const auto push = [&](uint32_t first, uint32_t count, bool is_final) {
    const Members own = members.span().subspan(first, count);
    const float need = is_final                            ? 0
                       : goal.order == SplitOrder::kBySize ? static_cast<float>(count - 1)
                                                           : splitter.error(own);
    total_need += need;
    heap[size++] = {need, first, count};
    std::push_heap(heap.data(), heap.data() + size);
  };
  push(0, static_cast<uint32_t>(points.count()), false);
  while (size < goal.max_clusters && heap[0].need > 0 && (goal.max_error == 0 || total_need > goal.max_error)) {
    std::pop_heap(heap.data(), heap.data() + size);
    const auto [need, first, count] = heap[--size];
    total_need -= need;
    const auto low = static_cast<uint32_t>(splitter.split(members.span().subspan(first, count)));
    if (low == 0 || low == count) {
      push(first, count, true);
    } else {
      push(first, low, false);
      push(first + low, count - low, false);
    }
  }

  // Numbering the runs in the order of the list keeps the two halves of each split together.
  constexpr uint32_t kStartsRun = 1;
  for (size_t i = 0; i < size; ++i) labels[members[heap[i].first]] = kStartsRun;
  uint32_t runs = 0;
  for (const uint32_t member : members.span()) {
    runs += labels[member];
    labels[member] = runs - 1;
  }
  SPLATPACK_TRY(centres.allocate(size, points.width()));
  SPLATPACK_TRY(moveToMeans(points, weights, labels.span(), centres));
  return heap[0].need == 0;
}

}  // namespace splatpack
