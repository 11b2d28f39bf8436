#include "simplify/merge_plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "raster/vector3.hpp"
#include "simplify/view_sampler.hpp"

namespace splatpack::simplifier {
namespace {

/// A cluster's partner is among this many on either side of it.
constexpr size_t kWindow = 4;
/// The share of the clusters whose offers a round takes up.
constexpr float kRoundShare = 0.5F;
/// The low bits of an offer: twice the distance to the partner, and one more if that comes first.
constexpr int32_t kPlaceMask = 15;
static_assert(2 * kWindow + 1 <= kPlaceMask);
/// Columns are compared in runs of this many, which stay in the first-level cache.
constexpr size_t kRunClusters = 256;
/// A run, the window after it, and the lanes that a last load reaches into.
constexpr size_t kColumn = kRunClusters + kWindow + 4;
constexpr int kCurveBits = 10;

using ClusterLanes = std::array<Float4, kClusterFields>;

Clusters gather(const std::array<const Cluster*, 4>& four) {
  ClusterLanes fields;
  for (size_t first = 0; first < kClusterFields; first += 4) {
    for (size_t lane = 0; lane < 4; ++lane) {
      fields[first + lane] = Float4::load(reinterpret_cast<const float*>(four[lane]) + first);
    }
    transpose(fields[first], fields[first + 1], fields[first + 2], fields[first + 3]);
  }
  return std::bit_cast<Clusters>(fields);
}

void scatter(const Clusters& clusters, const std::array<Cluster*, 4>& four) {
  auto fields = std::bit_cast<ClusterLanes>(clusters);
  for (size_t first = 0; first < kClusterFields; first += 4) {
    transpose(fields[first], fields[first + 1], fields[first + 2], fields[first + 3]);
    for (size_t lane = 0; lane < 4; ++lane) fields[first + lane].store(reinterpret_cast<float*>(four[lane]) + first);
  }
}

Clusters inEveryLane(const Cluster& cluster) {
  ClusterLanes fields;
  for (size_t i = 0; i < kClusterFields; ++i) fields[i] = reinterpret_cast<const float*>(&cluster)[i];
  return std::bit_cast<Clusters>(fields);
}

Clusters clustersOf(const Float4* group, Float4 exposure, const Vector3& origin, float unit) {
  const Vector3 position = (Vector3::load(group + field::kPosition) - origin) * (1 / unit);
  const Vector3 scale = Vector3::load(group + field::kScale) * (1 / unit);
  const LocalAxes axes = LocalAxes::of(group + field::kRotation);
  const Vector3 x = Vector3{axes.x.x, axes.y.x, axes.z.x} * scale;
  const Vector3 y = Vector3{axes.x.y, axes.y.y, axes.z.y} * scale;
  const Vector3 z = Vector3{axes.x.z, axes.y.z, axes.z.z} * scale;
  // On screen, the blur gives even a needle some width.
  const Float4 blur = 0.02F + 1e-5F * dot(scale, scale);

  Clusters c;
  c.x = position.x, c.y = position.y, c.z = position.z;
  c.xx = dot(x, x) + blur, c.yy = dot(y, y) + blur, c.zz = dot(z, z) + blur;
  c.xy = dot(x, y), c.xz = dot(x, z), c.yz = dot(y, z);
  c.red = group[field::kColor], c.green = group[field::kColor + 1], c.blue = group[field::kColor + 2];
  c.log_area = logArea(c);
  const Float4 mass = clamp(seenOpacity(group[field::kOpacity]) * exp(c.log_area), 1e-10F, 1e20F);
  c.weight = mass * sqrt(exposure);
  c.importance = mass * exposure;
  c.leaf = 0.0F;
  return c;
}

/// Puts two zeros after each of the low ten bits.
Int4 spreadBits(Int4 bits) {
  bits = (bits | (bits << 16)) & 0x030000FF;
  bits = (bits | (bits << 8)) & 0x0300F00F;
  bits = (bits | (bits << 4)) & 0x030C30C3;
  return (bits | (bits << 2)) & 0x09249249;
}

}  // namespace

Status MergePlanner::begin(const SplatTable& splats, std::span<const float> exposure, float unit) {
  const size_t slots = 4 * splats.groups();
  SPLATPACK_TRY(clusters_.allocate(slots));
  SPLATPACK_TRY(parents_.allocate(slots));
  SPLATPACK_TRY(costs_.allocate(slots));
  SPLATPACK_TRY(live_.allocate(slots));
  SPLATPACK_TRY(columns_.allocate(kClusterFields * kColumn));
  SPLATPACK_TRY(offers_.allocate(slots + kWindow + 4));
  SPLATPACK_TRY(keys_.allocate(uint64_t{2} * slots));
  SPLATPACK_TRY(merges_.allocate(slots));
  std::iota(parents_.data(), parents_.data() + slots, 0);
  std::iota(live_.data(), live_.data() + slots, 0);
  details_ = {};
  live_count_ = splats.count();
  merge_count_ = round_ = in_leaves_ = 0;

  const Vector3 origin = Vector3::broadcast(ViewSampler(splats, 1, false).centre());
  for (size_t index = 0; index < splats.groups(); ++index) {
    std::array<float, 4> seen{};
    std::copy_n(&exposure[4 * index], std::min<size_t>(4, exposure.size() - 4 * index), seen.begin());
    Cluster* four = &clusters_[4 * index];
    scatter(clustersOf(splats.group(index), Float4::load(seen.data()), origin, unit),
            {four, four + 1, four + 2, four + 3});
  }
  return {};
}

void MergePlanner::addLeaf(size_t count) {
  // A leaf is named by its first splat, which a float holds exactly.
  for (Cluster& cluster : clusters_.span().subspan(in_leaves_, count)) cluster.leaf = static_cast<float>(in_leaves_);
  in_leaves_ += count;
}

Status MergePlanner::suitCloseViews(const SplatTable& splats, std::span<const float> contrast) {
  // A close view magnifies what is finely captured, so a splat counts by less than its whole area.
  constexpr float kAreaPower = -0.3F;
  // At the typical contrast, a shape counts as it does in other plans. Even a splat with none counts a little.
  constexpr float kTypicalContrast = 0.1F;
  constexpr float kMinContrast = 0.01F;
  // The root mean square of an SH basis function, over the root of the three channels that are summed.
  constexpr float kToneScale = 0.2821F * 0.5774F;
  SPLATPACK_TRY(details_.allocate(clusters_.size()));
  for (size_t splat = 0; splat < splats.count(); ++splat) {
    Cluster& cluster = clusters_[splat];
    CloseDetail& detail = details_[splat];
    cluster.importance *= exp(Float4(cluster.log_area * kAreaPower)).lane<0>();
    detail.sensitivity = cluster.importance * (contrast[splat] + kMinContrast) / kTypicalContrast;
    for (size_t k = 0; k < detail.tones.size() && field::kSh + 3 * k < splats.fields(); ++k) {
      const auto [red, green, blue] = vectorAt(splats, splat, field::kSh + 3 * k);
      detail.tones[k] = (red + green + blue) * kToneScale;
    }
  }
  return {};
}

PairDetails MergePlanner::detailsOf(const std::array<uint32_t, 4>& first, const std::array<uint32_t, 4>& second) const {
  std::array<float, 4> distances;
  std::array<float, 4> sensitivities;
  for (size_t lane = 0; lane < 4; ++lane) {
    const auto a = std::bit_cast<std::array<Float4, 4>>(details_[first[lane]]);
    const auto b = std::bit_cast<std::array<Float4, 4>>(details_[second[lane]]);
    const Float4 last = select(Int4(0, 1, 2, 3) < 3, a[3] - b[3], 0.0F);
    Float4 squares = last * last;
    for (size_t i = 0; i < 3; ++i) squares = squares + (a[i] - b[i]) * (a[i] - b[i]);
    distances[lane] = sumOf(squares);
    sensitivities[lane] = (a[3] + b[3]).lane<3>();
  }
  return {Float4::load(distances.data()), Float4::load(sensitivities.data())};
}

void MergePlanner::mergeDetails(uint32_t a, uint32_t b, uint32_t kept) {
  const float share = clusters_[b].weight / (clusters_[a].weight + clusters_[b].weight);
  CloseDetail merged{{}, details_[a].sensitivity + details_[b].sensitivity};
  for (size_t k = 0; k < merged.tones.size(); ++k) {
    merged.tones[k] = details_[a].tones[k] + share * (details_[b].tones[k] - details_[a].tones[k]);
  }
  details_[kept] = merged;
}

void MergePlanner::orderAlongCurve() {
  const auto live = live_.span().first(live_count_);
  Float4 low = kInfinity;
  Float4 high = -kInfinity;
  for (const uint32_t name : live) {
    low = min(low, Float4::load(&clusters_[name]));
    high = max(high, Float4::load(&clusters_[name]));
  }
  const Float4 middle = (low + high) * 0.5F;
  const Float4 sides = high - low;
  const Vector3 diagonal{sides.lane<0>(), sides.lane<1>(), sides.lane<2>()};
  // The grid is wider than the cell by a part that differs each time, and is turned and shifted.
  const Float4 width = sqrt(dot(diagonal, diagonal)) * (1.5F + spread(round_, 0.4142135624));
  const std::array<Float4, 4> rotation{spread(round_, 0.8566748839) - 0.5F, spread(round_, 0.7338918566) - 0.5F,
                                       spread(round_, 0.6287067210) - 0.5F, spread(round_, 0.5385972572) - 0.5F};
  const LocalAxes axes = LocalAxes::of(rotation.data());
  const Vector3 shift = Vector3{0.5F, 0.5F, 0.5F} + Vector3::load(rotation.data()) * (1.0F / 3);

  for (size_t first = 0; first < live.size(); first += 4) {
    const auto offset = [&](size_t lane) { return Float4::load(&clusters_[live_[first + lane]]) - middle; };
    Float4 x = offset(0), y = offset(1), z = offset(2), unused = offset(3);
    transpose(x, y, z, unused);
    const Vector3 place = axes.toLocal({x, y, z}) * (1.0F / width) + shift;
    const auto bits = [](Float4 t) { return spreadBits(toCode(t, kCurveBits)); };
    const Int4 keys = bits(place.x) | (bits(place.y) << 1) | (bits(place.z) << 2);
    const Int4 names = Int4::load(&live_[first]);
    shuffle<0, 4, 1, 5>(keys, names).store(&keys_[first]);
    shuffle<2, 6, 3, 7>(keys, names).store(&keys_[first + 2]);
  }
  const auto sorted = sortByKey(keys_.span().first(live.size()), keys_.span().subspan(live.size()));
  std::ranges::transform(sorted, live.begin(), &Keyed::index);
}

void MergePlanner::findPartners() {
  const auto load = [&](size_t place) {
    ClusterLanes fields;
    for (size_t i = 0; i < kClusterFields; ++i) fields[i] = Float4::load(&columns_[i * kColumn + place]);
    return std::bit_cast<Clusters>(fields);
  };
  const auto names_at = [&](size_t place) {
    const auto name = [&](size_t lane) { return live_[std::min(place + lane, live_count_ - 1)]; };
    return std::array{name(0), name(1), name(2), name(3)};
  };
  const auto offer = [&](size_t place, Int4 bits) { min(Int4::load(&offers_[place]), bits).store(&offers_[place]); };
  std::fill_n(offers_.data(), live_count_, INT32_MAX);

  for (size_t first = 0; first < live_count_; first += kRunClusters) {
    const size_t left = live_count_ - first;
    for (size_t place = 0; place < std::min(left, kRunClusters + kWindow); place += 4) {
      const uint32_t* names = &live_[first + place];
      Clusters four = gather({&clusters_[names[0]], &clusters_[names[1]], &clusters_[names[2]], &clusters_[names[3]]});
      const auto fields = std::bit_cast<ClusterLanes>(four);
      for (size_t i = 0; i < kClusterFields; ++i) fields[i].store(&columns_[i * kColumn + place]);
    }
    for (size_t apart = 1; apart <= kWindow && apart < left; ++apart) {
      const size_t pairs = std::min(kRunClusters, left - apart);
      for (size_t place = 0; place < pairs; place += 4) {
        const Clusters a = load(place);
        const Clusters b = load(place + apart);
        const PairDetails details = details_.size() > 0
                                        ? detailsOf(names_at(first + place), names_at(first + place + apart))
                                        : PairDetails{0.0F, a.importance + b.importance};
        const Int4 cost = bitsOf(costOfMerging(a, b, details)) & (INT32_MAX & ~kPlaceMask);
        const Int4 is_pair = Int4(0, 1, 2, 3) < static_cast<int32_t>(pairs - place);
        const Int4 bits = select(is_pair, cost | static_cast<int32_t>(2 * apart), INT32_MAX);
        offer(first + place, bits);
        offer(first + place + apart, bits | 1);
      }
    }
  }
}

uint32_t MergePlanner::rootOf(uint32_t splat) const {
  while (parents_[splat] != splat) splat = parents_[splat];
  return splat;
}

void MergePlanner::mergeCheapest() {
  for (uint32_t place = 0; place < live_count_; ++place) keys_[place] = {static_cast<uint32_t>(offers_[place]), place};
  const auto sorted = sortByKey(keys_.span().first(live_count_), keys_.span().subspan(live_count_));
  const auto cheapest = sorted.first(1 + static_cast<size_t>(static_cast<float>(live_count_) * kRoundShare));
  const float max_cost = std::bit_cast<float>(cheapest.back().key | kPlaceMask);

  for (const auto [bits, place] : cheapest) {
    const uint32_t apart = (bits & kPlaceMask) / 2;
    const uint32_t a = rootOf(live_[place]);
    const uint32_t b = rootOf(live_[(bits & 1) ? place - apart : place + apart]);
    if (a == b) continue;
    // Either may have grown since the offer. The first offer of a round always stands, so that each round merges.
    const Clusters first = inEveryLane(clusters_[a]);
    const Clusters second = inEveryLane(clusters_[b]);
    const PairDetails details = details_.size() > 0 ? detailsOf({a, a, a, a}, {b, b, b, b})
                                                    : PairDetails{0.0F, first.importance + second.importance};
    const float cost = costOfMerging(first, second, details).lane<0>();
    const float rounding = 0.001F * max_cost + 1e-6F * (clusters_[a].importance + clusters_[b].importance);
    if (cost > max_cost + rounding && place != cheapest[0].index) continue;

    const uint32_t kept = std::min(a, b);
    if (details_.size() > 0) mergeDetails(a, b, kept);
    Cluster* into = &clusters_[kept];
    scatter(merge(first, second), {into, into, into, into});
    parents_[std::max(a, b)] = kept;
    costs_[kept] = std::max({cost, costs_[a], costs_[b]});
    merges_[merge_count_++] = {a, b, costs_[kept]};
  }
  const auto live = live_.span().first(live_count_);
  live_count_ -= std::ranges::remove_if(live, [&](uint32_t name) { return parents_[name] != name; }).size();
}

void MergePlanner::sortMerges() {
  for (uint32_t i = 0; i < merge_count_; ++i) keys_[i] = {std::bit_cast<uint32_t>(std::abs(merges_[i].cost)), i};
  const auto sorted = sortByKey(keys_.span().first(merge_count_), keys_.span().subspan(merge_count_));
  // The clusters are of no more use, and have room.
  auto* unsorted = reinterpret_cast<Merge*>(clusters_.data());
  std::ranges::copy(merges(), unsorted);
  for (size_t i = 0; i < merge_count_; ++i) merges_[i] = unsorted[sorted[i].index];
}

size_t MergePlanner::step() {
  if (live_count_ <= 1) return live_count_;
  orderAlongCurve();
  findPartners();
  mergeCheapest();
  ++round_;
  if (live_count_ == 1) sortMerges();
  return live_count_;
}

}  // namespace splatpack::simplifier
