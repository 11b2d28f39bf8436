#include "survey/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/simd_math.hpp"

namespace splatpack::survey {
namespace {

/// By coverage itself, the blobs of a backdrop would leave no room for the subject.
float importanceOf(const Splat& splat) { return static_cast<float>(std::max(std::sqrt(splat.coverage()), 1e-30)); }

}  // namespace

Splat Splat::of(const Block& block, size_t index) {
  Splat splat;
  const Float4 scale = exp(Float4(block.log_scale[0][index], block.log_scale[1][index], block.log_scale[2][index], 0));
  splat.scale = {scale.lane<0>(), scale.lane<1>(), scale.lane<2>()};
  for (size_t i = 0; i < 3; ++i) splat.position[i] = block.position[i][index];
  for (size_t i = 0; i < 4; ++i) splat.rotation[i] = block.rotation[i][index];
  splat.opacity = std::min(block.opacity[index], 1.0F);
  for (size_t i = 0; i < 3; ++i) splat.color[i] = std::clamp(block.color[i][index], 0.0F, 1.0F);
  return splat;
}

Splat Splat::of(const raster::SplatTable& table, size_t index) {
  namespace field = raster::field;
  const auto at = [&](size_t value) { return table.at(index, value); };
  Splat splat;
  for (size_t i = 0; i < 3; ++i) splat.position[i] = at(field::kPosition + i);
  for (size_t i = 0; i < 3; ++i) splat.scale[i] = std::abs(at(field::kScale + i));
  for (size_t i = 0; i < 4; ++i) splat.rotation[i] = at(field::kRotation + i);
  splat.opacity = std::min(at(field::kOpacity), 1.0F);
  for (size_t i = 0; i < 3; ++i) splat.color[i] = std::clamp(at(field::kColor + i), 0.0F, 1.0F);
  return splat;
}

bool Splat::isVisible() const {
  const float others = rotation[0] + rotation[1] + rotation[2] + rotation[3] + brightness();
  const SizedPoint point{position, scale[0] + scale[1] + scale[2], 0};
  return opacity > kFaintestOpacity && std::isfinite(others) && point.isDrawable();
}

std::array<float, 3> Splat::sortedScale() const {
  const auto [a, b, c] = scale;
  return {std::min({a, b, c}), std::max(std::min(a, b), std::min(std::max(a, b), c)), std::max({a, b, c})};
}

double Splat::coverage() const {
  const std::array<float, 3> sorted = sortedScale();
  return 2 * std::numbers::pi * opacity * sorted[1] * sorted[2];
}

Matrix3 Splat::axes() const {
  const double x = rotation[0];
  const double y = rotation[1];
  const double z = rotation[2];
  const double w = rotation[3];
  const double two = 2 / std::max(x * x + y * y + z * z + w * w, 1e-300);
  return {{{1 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y)},
           {two * (x * y - w * z), 1 - two * (x * x + z * z), two * (y * z + w * x)},
           {two * (x * z + w * y), two * (y * z - w * x), 1 - two * (x * x + y * y)}}};
}

Point3 Splat::normal() const { return axes()[std::ranges::min_element(scale) - scale.begin()]; }

void Sampler::Reservoir::add(const Splat& splat, float priority) {
  if (priority <= threshold) return;
  splats.push_back(splat);
  priorities.push_back(priority);
  if (splats.size() >= capacity + capacity / 2) shrink();
}

/// The splats that stay keep their order, so that the sample does not depend on the standard library.
void Sampler::Reservoir::shrink() {
  if (splats.size() <= capacity) return;
  std::vector<float> ranked = priorities;
  std::ranges::nth_element(ranked, ranked.begin() + static_cast<ptrdiff_t>(capacity), std::greater());
  threshold = ranked[capacity];
  size_t kept = 0;
  for (size_t i = 0; i < splats.size(); ++i) {
    splats[kept] = splats[i];
    priorities[kept] = priorities[i];
    kept += priorities[i] > threshold;
  }
  splats.resize(kept);
  priorities.resize(kept);
}

void Sampler::add(const Splat& splat) {
  if (!splat.isVisible()) return;
  const auto inverse_random = static_cast<float>(1 / randomUnit(0, seen_++));
  by_count_.add(splat, inverse_random);
  by_size_.add(splat, inverse_random * importanceOf(splat));
}

void Sampler::add(const Block& block, float weight) {
  for (size_t i = 0; i < block.count; ++i) {
    Splat splat = Splat::of(block, i);
    splat.weight = weight;
    add(splat);
  }
}

Sample Sampler::finish() && {
  by_count_.shrink();
  by_size_.shrink();
  for (Splat& splat : by_count_.splats) splat.weight *= std::max(1.0F, by_count_.threshold);
  for (Splat& splat : by_size_.splats) splat.weight *= std::max(1.0F, by_size_.threshold / importanceOf(splat));
  return {std::move(by_count_.splats), std::move(by_size_.splats)};
}

Sample sampleOf(const raster::SplatTable& table) {
  Sampler sampler;
  for (size_t i = 0; i < table.count(); ++i) sampler.add(Splat::of(table, i));
  return std::move(sampler).finish();
}

double randomUnit(uint32_t seed, uint32_t index) {
  // The output function of SplitMix64.
  uint64_t bits = ((uint64_t{seed} << 32 | index) + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return (static_cast<double>(static_cast<uint32_t>(bits >> 32)) + 0.5) / 0x1p32;
}

double quantile(std::vector<double>& values, double share) {
  if (values.empty()) return 0;
  const size_t rank = std::min(values.size() - 1, static_cast<size_t>(share * static_cast<double>(values.size())));
  std::ranges::nth_element(values, values.begin() + static_cast<ptrdiff_t>(rank));
  return values[rank];
}

}  // namespace splatpack::survey
