#include "rate/all_round.hpp"

#include <cmath>

#include "simplify/cells.hpp"
#include "simplify/view_sampler.hpp"

namespace splatpack::rate {
namespace {

/// Small cells hide less of themselves. The size must not depend on the machine.
constexpr size_t kCellSplats = 32768;
constexpr uint32_t kViews = 6;
constexpr float kSharpness = 1.2F;
/// The pictures stand for larger ones, in which the blur is this much smaller beside the splats.
constexpr float kBlurShare = 0.15F;

/// The error that rounding one splat causes, in multiples of the price. It is calibrated on real captures.
constexpr float kErrorForPrice = 20;
/// A few views miss much that a visitor will see. So every splat is rounded at least as if removing it caused this
/// error, or cost this many bits. Without the first, a real room lost 4 dB.
constexpr float kMinRemoval = 0.002F;
constexpr float kMinRemovalBits = 60;

}  // namespace

Result<std::vector<std::vector<uint32_t>>> listCells(const SplatTable& splats) {
  Buffer<SizedPoint> storage;
  const Result<std::span<SizedPoint>> points = splats.visiblePoints(storage);
  SPLATPACK_TRY(points);
  std::vector<std::vector<uint32_t>> cells;
  size_t next = 0;
  for (const simplifier::Cell& cell : simplifier::cutIntoCells(*points, kCellSplats)) {
    std::vector<uint32_t>& ids = cells.emplace_back();
    for (; next < cell.end; ++next) ids.push_back((*points)[next].id);
  }
  return cells;
}

Result<double> weighCell(const SplatTable& cell, Appearance appearance, std::span<Sensitivity> out) {
  const simplifier::ViewSampler sampler(cell, kSharpness, appearance.antialiased);
  SensitivityMeter meter;
  SPLATPACK_TRY(meter.begin(cell));
  for (uint32_t number = 0; number < kViews; ++number) {
    View view = sampler.view(number);
    view.blur_share = kBlurShare;
    view.encodes_srgb = appearance.linear_color;
    // One view in three is cut open, since a cell may have an inside.
    if (number % 3 == 2) view.nearest = sampler.cutDepth(number, cell);
    SPLATPACK_TRY(meter.measure(view));
  }
  meter.finish(1.0F / kViews, out);
  // These views do not say from where visitors look.
  for (Sensitivity& one : out) one.direction = {};
  return meter.coveredPixels() / kViews;
}

void addCell(std::span<const Sensitivity> cell, float weight, std::span<const uint32_t> ids,
             std::span<Sensitivity> scene) {
  for (size_t i = 0; i < ids.size(); ++i) addSensitivities(cell.subspan(i, 1), weight, scene.subspan(ids[i], 1));
}

Result<float> weighForPsnr(double psnr, Appearance appearance, WeighedSplats& weighed) {
  SPLATPACK_TRY(weighed.sensitivities.allocate(weighed.splats.count()));
  const auto cells = listCells(weighed.splats);
  SPLATPACK_TRY(cells);
  SplatTable cell;
  Buffer<Sensitivity> measured;
  for (const std::vector<uint32_t>& ids : *cells) {
    SPLATPACK_TRY(cell.copyFrom(weighed.splats, ids, 0));
    SPLATPACK_TRY(measured.allocate(ids.size()));
    const Result<double> covered = weighCell(cell, appearance, measured.span());
    SPLATPACK_TRY(covered);
    // Each cell counts by its splats, so that all get the same PSNR.
    const double weight = static_cast<double>(ids.size()) / std::max(*covered, 1e-3);
    addCell(measured.span(), static_cast<float>(weight), ids, weighed.sensitivities.span());
  }
  const auto price = static_cast<float>(std::pow(10.0, -psnr / 10)) / kErrorForPrice;
  addUniformSensitivity(std::max(kMinRemoval, kMinRemovalBits * price), weighed);
  return price;
}

}  // namespace splatpack::rate
