#include "formats/sog/rate_palette.hpp"

namespace splatpack::sog {
namespace {

using raster::field::kSh;

/// Each tier has eight times the entries of the one before. Five of them and the zero just fit in version 2.
constexpr size_t kSecondTierSize = 14;
constexpr size_t kTierGrowth = 8;
/// A further tier is made if this share of the splats take the finest that there is.
constexpr double kMinFinestShare = 0.1;
/// About what one value of an entry costs in the centroid image.
constexpr float kBitsForValue = 2.5F;
/// About what the two images and the codebook of a palette cost before they hold anything.
constexpr double kBitsForPalette = 8 * 2000;
constexpr uint32_t kOpaque = 0xFF000000;

/// The mean SH of each entry's splats, weighted by their error in bits.
struct Entries {
  Means means;
  size_t count = 0;

  float weight(size_t entry) const { return static_cast<float>(means.weight(entry)); }
};

/// Renumbers the labels so that the most common is 0, and returns how many splats have each.
std::vector<uint32_t> sortByUse(std::span<const uint32_t> ids, size_t entries, std::span<uint32_t> labels) {
  std::vector<uint32_t> counts(entries);
  for (const uint32_t id : ids) ++counts[labels[id]];
  std::vector<uint64_t> used;
  for (uint32_t label = 0; label < entries; ++label) {
    if (counts[label] > 0) used.push_back(uint64_t{~counts[label]} << 32 | label);
  }
  std::ranges::sort(used);
  std::vector<uint32_t> renamed(entries);
  counts.clear();
  for (const uint64_t key : used) {
    renamed[static_cast<uint32_t>(key)] = static_cast<uint32_t>(counts.size());
    counts.push_back(~static_cast<uint32_t>(key >> 32));
  }
  for (const uint32_t id : ids) labels[id] = renamed[labels[id]];
  return counts;
}

/// The degree at which the error that the SH removes most exceeds its bits. `fixed_bits` are spent at any degree but 0.
int chooseDegree(const Entries& entries, int max_degree, double fixed_bits) {
  int best = 0;
  double best_gain = 0;
  double gain = -fixed_bits;
  for (int degree = 1; degree <= max_degree; ++degree) {
    for (size_t entry = 0; entry < entries.count; ++entry) {
      for (size_t i = shValues(degree - 1); i < shValues(degree); ++i) {
        const float value = entries.means.row(entry)[i];
        // A value that is rounded to zero removes nothing, and still takes a bit.
        gain += std::max(-1.0F, entries.weight(entry) * value * value - 2 * kBitsForValue);
      }
    }
    if (gain > best_gain) best = degree;
    best_gain = std::max(best_gain, gain);
  }
  return best;
}

rate::EvenCodebook chooseCodebook(const Entries& entries, size_t values) {
  std::vector<float> peaks(entries.count), weights(entries.count);
  for (size_t entry = 0; entry < entries.count; ++entry) {
    for (size_t i = 0; i < values; ++i) peaks[entry] = std::max(peaks[entry], std::abs(entries.means.row(entry)[i]));
    weights[entry] = entries.weight(entry);
  }
  const float high = rate::quantileOf(peaks, 0.98);
  return rate::EvenCodebook({-peaks.back(), -high, high, peaks.back(), rate::bestStep(rate::quantileOf(weights, 1))});
}

/// Rounds the entries into the centroid image. Red and blue are predicted from green.
void drawEntries(const Entries& entries, RatePalette& palette) {
  constexpr int kPasses = 3;
  constexpr int kMaxShift = 4;
  const size_t coefficients = shCoefficients(palette.sh_degree);
  std::array<rate::Channel, 3> channels;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (size_t entry = 0; entry < entries.count; ++entry) {
      const float weight = entries.weight(entry);
      for (size_t k = 0; k < coefficients; ++k) {
        const auto round = [&](size_t c, int predicted) {
          const float value = entries.means.row(entry)[3 * k + c];
          const int code =
              rate::chooseCode(palette.codebook.wanted(value, weight), predicted, 255, kMaxShift, [&](int one) {
                const float error = palette.codebook[one] - value;
                return weight * error * error + channels[c].bits(one - predicted);
              });
          channels[c].count(code - predicted);
          return code;
        };
        const int green = round(1, 0);
        const int red = round(0, green);
        palette.pixels[entry * coefficients + k] = red | green << 8 | round(2, green) << 16 | kOpaque;
      }
    }
    for (rate::Channel& channel : channels) channel.learn();
  }
  const std::span<uint32_t> pixels = palette.pixels.span();
  std::ranges::fill(pixels.subspan(entries.count * coefficients), pixels[entries.count * coefficients - 1]);
}

}  // namespace

Float4 PaletteTiers::loadSh(uint32_t id, size_t column) const {
  return fromHalf(loadShorts(&halves_[id * width_ + column]));
}

template <typename EntryOf>
Status PaletteTiers::addTier(size_t size, const EntryOf& entry_of) {
  Tier& tier = tiers_.emplace_back(Tier{size, {}});
  SPLATPACK_TRY(tier.nearest.allocate(weights_.size()));
  for (uint32_t id = 0; id < weights_.size(); ++id) {
    const auto [label, entry] = entry_of(id);
    Float4 squares = 0.0F;
    for (size_t i = 0; i < width_; i += 4) {
      const Float4 offset = loadSh(id, i) - Float4::load(entry + i);
      squares = squares + offset * offset;
    }
    tier.nearest[id] = {static_cast<uint32_t>(entries_ + label), raster::sumOf(squares)};
  }
  entries_ += size;
  return {};
}

Status PaletteTiers::open() {
  if (!tiers_.empty()) return {};
  const raster::SplatTable& splats = weighed_.splats;
  const size_t values = shValues(splats.shDegree());
  width_ = roundUp<size_t>(values, 4);
  SPLATPACK_TRY(halves_.allocate(uint64_t{4} * splats.groups() * width_));
  SPLATPACK_TRY(weights_.allocate(splats.count()));
  Float4 peak = 0.0F;
  for (size_t index = 0; index < splats.groups(); ++index) {
    for (size_t i = 0; i < values; ++i) {
      const Float4 four = splats.group(index)[kSh + i];
      peak = max(peak, abs(four));
      const auto lanes = std::bit_cast<std::array<uint32_t, 4>>(toHalf(four));
      for (size_t lane = 0; lane < 4; ++lane) halves_[(4 * index + lane) * width_ + i] = lanes[lane];
    }
  }
  peak_ = maxLane(peak);
  // The mean square of each term of the basis, over all directions, is 1/4π. Splats that share an entry have similar
  // errors, which add up, so each error counts 1.5 times.
  constexpr float kMeanSquare = 1.5F / (4 * std::numbers::pi_v<float>);
  for (size_t id = 0; id < splats.count(); ++id) weights_[id] = weighed_.sensitivities[id].color * kMeanSquare;
  const std::array<float, Vectors::kMaxWidth> zeros{};
  return addTier(1, [&](uint32_t /*id*/) { return std::pair(0U, zeros.data()); });
}

ShRows PaletteTiers::rows() const {
  const auto row = [this](uint32_t id) { return reinterpret_cast<const uint8_t*>(&halves_[id * width_]); };
  return {weights_.size(), weighed_.splats.shDegree(), peak_, row, weights_.span()};
}

size_t PaletteTiers::nextSize() const {
  const size_t last = tiers_.back().size;
  const size_t size =
      std::min({last == 1 ? kSecondTierSize : kTierGrowth * last, max_entries_ - entries_, weights_.size()});
  return is_complete_ || size <= last ? 0 : size;
}

Status PaletteTiers::add(Palette& tier) {
  is_complete_ = 2 * tier.size() <= nextSize();
  return addTier(tier.size(),
                 [&](uint32_t id) { return std::pair(tier.labels()[id], tier.entry(tier.labels()[id]).data()); });
}

Result<bool> PaletteTiers::chooseLabels(std::span<const uint32_t> ids, float price, RatePalette& palette) const {
  constexpr int kRounds = 4;
  const auto count = static_cast<double>(ids.size());
  const double entry_bits = kBitsForValue * static_cast<double>(shValues(weighed_.splats.shDegree()));
  SPLATPACK_TRY(palette.labels.allocate(weights_.size()));
  // At first, each tier is taken to have an equal share of the splats, and to spread them evenly.
  std::vector<double> counts;
  for (const Tier& tier : tiers_)
    counts.insert(counts.end(), tier.size, count / static_cast<double>(tiers_.size() * tier.size));
  std::vector<float> bits(entries_);
  for (int round = 0; round < kRounds; ++round) {
    for (size_t label = 0; label < entries_; ++label) {
      const double users = std::max(1.0, std::exchange(counts[label], 0));
      bits[label] = static_cast<float>(std::log2(count / users) + entry_bits / users);
    }
    for (const uint32_t id : ids) {
      const float weight = weights_[id] / price;
      float best_cost = INFINITY;
      for (const Tier& tier : tiers_) {
        const auto [label, squared_distance] = tier.nearest[id];
        const float cost = weight * squared_distance + bits[label];
        palette.labels[id] = cost < best_cost ? label : palette.labels[id];
        best_cost = std::min(best_cost, cost);
      }
      ++counts[palette.labels[id]];
    }
  }

  // Only a splat that took the finest tier, and is still off by several bits, can gain from a finer one.
  constexpr float kMinErrorBits = 8;
  const Tier& finest = tiers_.back();
  const auto is_wanting = [&](uint32_t id) {
    const auto [label, squared_distance] = finest.nearest[id];
    return palette.labels[id] == label && weights_[id] * squared_distance > kMinErrorBits * price;
  };
  const auto wanting = static_cast<double>(std::ranges::count_if(ids, is_wanting));
  return nextSize() > 0 && wanting > std::min(kMinFinestShare * count, 2.0 * static_cast<double>(nextSize()));
}

Status PaletteTiers::makeEntries(std::span<const uint32_t> ids, float price, std::optional<int> sh_degree,
                                 RatePalette& palette) const {
  const std::vector<uint32_t> counts = sortByUse(ids, entries_, palette.labels.span());
  Entries entries{{}, counts.size()};
  SPLATPACK_TRY(entries.means.allocate(entries.count, width_));
  for (const uint32_t id : ids) {
    entries.means.add(palette.labels[id], weights_[id] / price, [&](size_t column) { return loadSh(id, column); });
  }
  double label_bits = 0;
  for (const uint32_t count : counts) label_bits += count * std::log2(static_cast<double>(ids.size()) / count);
  palette.sh_degree =
      sh_degree ? *sh_degree : chooseDegree(entries, weighed_.splats.shDegree(), label_bits + kBitsForPalette);
  if (palette.sh_degree == 0) return {};

  palette.size = entries.count;
  palette.codebook = chooseCodebook(entries, shValues(palette.sh_degree));
  SPLATPACK_TRY(palette.pixels.allocate(roundUp(palette.size, kEntriesPerRow) * shCoefficients(palette.sh_degree)));
  drawEntries(entries, palette);
  return {};
}

}  // namespace splatpack::sog
