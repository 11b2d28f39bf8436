#include "write/codebook.hpp"

#include <algorithm>
#include <vector>

namespace splatpack {
namespace {

constexpr size_t kBins = 1 << 16;
/// Enough to even out the widths that halving leaves. Many more would draw values in from the tails.
constexpr int kRefinements = 12;

/// The f16 of each lane, numbered so that bins rise with their numbers.
Int4 binOf(Float4 numbers) {
  const Int4 half = toHalf(numbers);
  return select(half > 0x7FFF, half ^ 0xFFFF, half | 0x8000);
}

/// A bin that is not empty, with the totals of all that lie before it.
struct FilledBin {
  double mean;
  double sum_before;
  double count_before;
  size_t bin;
};

/// Cuts steps into cells, each from one edge to the next. The last step only closes the totals.
class Intervals {
 public:
  explicit Intervals(std::span<const FilledBin> steps) : steps_(steps), edges_{0, steps.size() - 1} {}

  size_t size() const { return edges_.size() - 1; }
  std::span<const FilledBin> steps(size_t cell) const {
    return steps_.subspan(edges_[cell], edges_[cell + 1] - edges_[cell]);
  }
  double count(size_t cell) const { return steps_[edges_[cell + 1]].count_before - steps_[edges_[cell]].count_before; }
  double mean(size_t cell) const {
    if (steps(cell).size() == 1) return steps(cell)[0].mean;
    return (steps_[edges_[cell + 1]].sum_before - steps_[edges_[cell]].sum_before) / count(cell);
  }

  /// Halves the cell that most needs it; false if none can be. The root of the count, where least squares would take
  /// the count itself, keeps rare values precise too: the few large splats of a scene cover most of its picture.
  bool split() {
    size_t worst = 0;
    double worst_need = 0;
    for (size_t cell = 0; cell < size(); ++cell) {
      const double width = steps(cell).back().mean - steps(cell).front().mean;
      const double need = std::sqrt(count(cell)) * width * width;
      if (need <= worst_need) continue;
      worst = cell;
      worst_need = need;
    }
    if (worst_need == 0) return false;
    const double middle = (steps(worst).front().mean + steps(worst).back().mean) / 2;
    edges_.insert(edges_.begin() + static_cast<ptrdiff_t>(worst) + 1, edgeAt(middle, edges_[worst], edges_[worst + 1]));
    return true;
  }

  /// Moves each edge to halfway between the means on its two sides.
  void refine() {
    for (size_t cell = 1; cell < size(); ++cell) {
      edges_[cell] = edgeAt((mean(cell - 1) + mean(cell)) / 2, edges_[cell - 1], edges_[cell + 1]);
    }
  }

 private:
  /// The first step above `value`, leaving at least one on each side.
  size_t edgeAt(double value, size_t first, size_t end) const {
    const auto is_low = [&](const FilledBin& step) { return step.mean <= value; };
    return std::partition_point(&steps_[first + 1], &steps_[end - 1], is_low) - steps_.data();
  }

  std::span<const FilledBin> steps_;
  std::vector<size_t> edges_;
};

}  // namespace

Status Codebook::open() {
  SPLATPACK_TRY(bins_.allocate(kBins));
  return code_of_bin_.allocate(kBins);
}

void Codebook::add(std::span<const float> numbers) {
  for (size_t i = 0; i < numbers.size(); i += 4) {
    const size_t count = std::min<size_t>(4, numbers.size() - i);
    float four[4]{};
    for (size_t lane = 0; lane < count; ++lane) four[lane] = numbers[i + lane];
    int32_t bins[4];
    binOf(Float4::load(four)).store(bins);
    for (size_t lane = 0; lane < count; ++lane) {
      bins_[bins[lane]].sum += four[lane];
      ++bins_[bins[lane]].count;
    }
  }
}

void Codebook::fit(size_t max_values) {
  std::vector<FilledBin> steps;
  Bin total{};
  for (size_t i = 0; i < kBins; ++i) {
    const Bin& bin = bins_[i];
    if (bin.count == 0) continue;
    steps.push_back({bin.sum / bin.count, total.sum, total.count, i});
    total = {total.sum + bin.sum, total.count + bin.count};
  }
  if (steps.empty()) return;
  const size_t size = steps.size() <= kSize ? kSize : max_values;
  steps.push_back({0, total.sum, total.count, 0});

  Intervals cells(steps);
  while (cells.size() < size && cells.split()) {
  }
  for (int round = 0; round < kRefinements; ++round) cells.refine();
  for (size_t code = 0; code < kSize; ++code) {
    values_[code] = static_cast<float>(cells.mean(std::min(code, cells.size() - 1)));
    if (code >= cells.size()) continue;
    for (const FilledBin& step : cells.steps(code)) code_of_bin_[step.bin] = static_cast<uint8_t>(code);
  }
}

Int4 Codebook::codes(Float4 numbers) const {
  const Int4 bins = binOf(numbers);
  return {code_of_bin_[bins.lane<0>()], code_of_bin_[bins.lane<1>()], code_of_bin_[bins.lane<2>()],
          code_of_bin_[bins.lane<3>()]};
}

}  // namespace splatpack
