#include "formats/sog/rate_layout.hpp"

#include "formats/webp/lossless_writer.hpp"
#include "spatial/hilbert.hpp"

namespace splatpack::sog {
namespace {

using namespace raster;

/// More bands have better codes, but put each splat further from the one before it.
constexpr size_t kMaxBands = 3;
constexpr size_t kMinSplatsInBand = 8192;

struct Placed {
  uint64_t key;
  uint32_t id;

  auto operator<=>(const Placed&) const = default;
};

bool isVisible(const SplatTable& splats, uint32_t id) { return splats.at(id, field::kOpacity) > kFaintestOpacity; }

Bounds boundsOf(const SplatTable& splats, std::span<const uint32_t> ids) {
  Bounds bounds;
  for (const uint32_t id : ids) {
    for (size_t axis = 0; axis < 3 && isVisible(splats, id); ++axis) {
      bounds.min[axis] = std::min(bounds.min[axis], splats.at(id, field::kPosition + axis));
      bounds.max[axis] = std::max(bounds.max[axis], splats.at(id, field::kPosition + axis));
    }
  }
  return bounds;
}

/// Sets the keys of up to four splats to their places along the curve through `grid`, and adds their drift on `finest`.
void findCurveKeys(const SplatTable& splats, const MeanGrid& finest, const MeanGrid& grid, std::span<Placed> four,
                   Drift& drift) {
  const auto gather = [&](size_t field) {
    std::array<float, 4> values{};
    for (size_t lane = 0; lane < four.size(); ++lane) values[lane] = splats.at(four[lane].id, field);
    return std::bit_cast<Float4>(values);
  };
  Lanes<3> errors;
  std::array<std::array<uint32_t, 4>, 3> codes;
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto coordinates = std::bit_cast<std::array<float, 4>>(gather(field::kPosition + axis));
    grid.nearestCodes(axis, coordinates.data(), errors[axis]).store(codes[axis].data());
    if (grid.bounds() != finest.bounds()) finest.nearestCodes(axis, coordinates.data(), errors[axis]);
  }
  const Float4 size = largestOf({gather(field::kScale), gather(field::kScale + 1), gather(field::kScale + 2)});
  drift.add(errors, log(size), gather(field::kOpacity) > kFaintestOpacity);
  for (size_t lane = 0; lane < four.size(); ++lane) {
    four[lane].key = hilbertIndex({codes[0][lane], codes[1][lane], codes[2][lane]});
  }
}

}  // namespace

Status RateLayout::arrange(const rate::WeighedSplats& weighed, std::span<const uint32_t> ids,
                           std::span<const uint32_t> runs, const std::array<float, 3>& min_steps, Drift& drift) {
  const MeanGrid finest(boundsOf(weighed.splats, ids));
  grid = finest;
  for (size_t axis = 0; axis < 3; ++axis) grid.coarsen(axis, min_steps[axis]);
  size = ImageSize::forSplats(ids.size());
  Buffer<Placed> storage;
  SPLATPACK_TRY(storage.allocate(ids.size()));
  const std::span<Placed> placed = storage.span();
  for (size_t i = 0; i < ids.size(); ++i) {
    placed[i] = {std::bit_cast<uint32_t>(weighed.sensitivities[ids[i]].removal), ids[i]};
  }

  std::vector<uint32_t> lengths(runs.begin(), runs.end());
  const size_t bands = runs.size() > 1 ? 1 : std::min(kMaxBands, ids.size() / kMinSplatsInBand);
  if (bands > 1) {
    std::ranges::sort(placed);
    const auto rows =
        static_cast<uint32_t>(roundUp<size_t>(size.height / bands - webp::kBandRows / 2, webp::kBandRows));
    for (uint32_t band = 1; band < bands; ++band) band_starts.push_back(band * rows);
    lengths.assign(bands - 1, rows * size.width);
    lengths.push_back(ids.size() - band_starts.back() * size.width);
  }
  for (size_t i = 0; i < placed.size(); i += 4) {
    findCurveKeys(weighed.splats, finest, grid, placed.subspan(i, std::min<size_t>(4, placed.size() - i)), drift);
  }
  for (size_t run = 0, first = 0; run < lengths.size(); first += lengths[run++]) {
    std::ranges::sort(placed.subspan(first, lengths[run]));
  }
  SPLATPACK_TRY(order.allocate(ids.size()));
  std::ranges::transform(placed, order.data(), &Placed::id);
  return {};
}

}  // namespace splatpack::sog
