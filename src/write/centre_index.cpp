#include "write/centre_index.hpp"

#include <algorithm>

#include "write/bisect.hpp"

// A score is `|c|²/2 - x·c`: half the squared distance from point x to centre c, less a part that x alone decides.
namespace splatpack {
namespace {

constexpr size_t kTileSlots = 16;
/// The number of cells that a point looks into.
constexpr size_t kProbes = 6;

int32_t dot(const int16_t* a, const int16_t* b, size_t width) {
  int32_t sum = 0;
  for (size_t i = 0; i < width; ++i) sum += a[i] * b[i];
  return sum;
}

/// Turns counts, kept one place up, into the start of each run.
void accumulate(std::span<uint32_t> starts, uint32_t multiple) {
  for (size_t i = 1; i < starts.size(); ++i) starts[i] = starts[i - 1] + roundUp(starts[i], multiple);
}

}  // namespace

Status CentreIndex::Tiles::allocate(size_t slots, size_t width) {
  pairs = width / 2;
  SPLATPACK_TRY(numbers.allocate(uint64_t{slots} * width));
  SPLATPACK_TRY(biases.allocate(slots));
  std::ranges::fill(biases.span(), INT32_MAX);
  return labels.allocate(slots);
}

void CentreIndex::Tiles::set(size_t slot, const int16_t* vector, uint32_t label) {
  int16_t* to = numbers.data() + 2 * (slot / kTileSlots * kTileSlots * pairs + slot % kTileSlots);
  for (size_t pair = 0; pair < pairs; ++pair) store(to + 2 * kTileSlots * pair, load<int32_t>(vector + 2 * pair));
  biases[slot] = dot(vector, vector, 2 * pairs) / 2;
  labels[slot] = label;
}

template <typename Take>
void CentreIndex::Tiles::scan(const int16_t* point, size_t first, size_t end, const int32_t& limit,
                              const Take& take) const {
  const int16_t* tile = numbers.data() + 2 * first * pairs;
  const int16_t* const point_end = point + 2 * pairs;
  for (size_t slot = first; slot < end; slot += kTileSlots) {
    Int4 scores[4];
    for (size_t i = 0; i < 4; ++i) scores[i] = Int4::load(&biases[slot + 4 * i]);
    for (const int16_t* at = point; at < point_end; at += 4, tile += 4 * kTileSlots) {
      const v128_t one = wasm_v128_load32_splat(at);
      const v128_t two = wasm_v128_load32_splat(at + 2);
      for (size_t i = 0; i < 4; ++i) {
        scores[i] = scores[i] - Int4(wasm_i32x4_dot_i16x8(one, wasm_v128_load(tile + 8 * i))) -
                    Int4(wasm_i32x4_dot_i16x8(two, wasm_v128_load(tile + 2 * kTileSlots + 8 * i)));
      }
    }
    if (!any(min(min(scores[0], scores[1]), min(scores[2], scores[3])) < limit)) continue;
    int32_t lanes[kTileSlots];
    uint32_t under = 0;
    for (size_t i = 0; i < 4; ++i) {
      scores[i].store(lanes + 4 * i);
      under |= laneBits(scores[i] < limit) << (4 * i);
    }
    for (; under != 0; under &= under - 1) {
      const int lane = std::countr_zero(under);
      if (lanes[lane] < limit) take(labels[slot + lane], lanes[lane]);
    }
  }
}

Status CentreIndex::build(const Vectors& centres) {
  centres_ = &centres;
  // With this many cells, choosing among them costs as much as searching the chosen.
  const auto wanted = static_cast<size_t>(std::sqrt(static_cast<double>(centres.count() * kProbes)));
  Buffer<uint32_t> cell_of;
  Vectors cell_means;
  SPLATPACK_TRY(bisect(centres, {}, {wanted, SplitOrder::kBySize}, cell_of, cell_means));
  cell_count_ = cell_means.count();
  SPLATPACK_TRY(cells_.allocate(roundUp(cell_count_, kTileSlots), centres.width()));
  for (uint32_t cell = 0; cell < cell_count_; ++cell) cells_.set(cell, cell_means.row(cell), cell);

  // Each centre joins the cell that a point at its very place would look into first.
  SPLATPACK_TRY(cell_starts_.allocate(cell_count_ + 1));
  for (size_t i = 0; i < centres.count(); ++i) {
    chooseCells(centres.row(i), {&cell_of[i], 1});
    ++cell_starts_[cell_of[i] + 1];
  }
  accumulate(cell_starts_.span(), kTileSlots);
  Buffer<uint32_t> filled;
  SPLATPACK_TRY(filled.allocate(cell_count_));
  SPLATPACK_TRY(members_.allocate(cell_starts_[cell_count_], centres.width()));
  for (uint32_t i = 0; i < centres.count(); ++i) {
    members_.set(cell_starts_[cell_of[i]] + filled[cell_of[i]]++, centres.row(i), i);
  }
  return {};
}

void CentreIndex::chooseCells(const int16_t* point, std::span<uint32_t> cells) const {
  int32_t scores[kProbes];
  std::ranges::fill(scores, INT32_MAX);
  const size_t last = cells.size() - 1;
  cells_.scan(point, 0, cells_.biases.size(), scores[last], [&](uint32_t cell, int32_t score) {
    size_t place = last;
    for (; place > 0 && scores[place - 1] > score; --place) {
      scores[place] = scores[place - 1];
      cells[place] = cells[place - 1];
    }
    scores[place] = score;
    cells[place] = cell;
  });
}

Status CentreIndex::improve(const Vectors& points, size_t first, std::span<uint32_t> labels) const {
  const size_t probes = std::min(kProbes, cell_count_);
  Buffer<uint32_t> chosen;
  Buffer<uint32_t> point_ids;
  Buffer<uint32_t> starts;
  Buffer<int32_t> best;
  SPLATPACK_TRY(chosen.allocate(labels.size() * probes));
  SPLATPACK_TRY(point_ids.allocate(chosen.size()));
  SPLATPACK_TRY(starts.allocate(cell_count_ + 1));
  SPLATPACK_TRY(best.allocate(labels.size()));

  for (size_t i = 0; i < labels.size(); ++i) {
    const int16_t* point = points.row(first + i);
    chooseCells(point, chosen.span().subspan(i * probes, probes));
    best[i] = INT32_MAX;
    if (labels[i] == kNoLabel) continue;
    const int16_t* centre = centres_->row(labels[i]);
    best[i] = dot(centre, centre, points.width()) / 2 - dot(point, centre, points.width());
  }

  // Cell by cell, so that a cell's centres stay in the first-level cache for all the points that look into it.
  for (const uint32_t cell : chosen.span()) ++starts[cell + 1];
  accumulate(starts.span(), 1);
  for (uint32_t i = 0; i < chosen.size(); ++i) point_ids[starts[chosen[i]]++] = i / probes;
  const auto search = [&](size_t i, size_t first_cell, size_t end_cell) {
    members_.scan(points.row(first + i), cell_starts_[first_cell], cell_starts_[end_cell], best[i],
                  [&](uint32_t label, int32_t score) {
                    labels[i] = label;
                    best[i] = score;
                  });
  };
  for (size_t cell = 0, visit = 0; cell < cell_count_; ++cell) {
    for (; visit < starts[cell]; ++visit) search(point_ids[visit], cell, cell + 1);
  }
  // The chosen cells can all be empty, when their centres went to their neighbours.
  for (size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] == kNoLabel) search(i, 0, cell_count_);
  }
  return {};
}

}  // namespace splatpack
