#include "native/option_checks.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "native/open_input.hpp"
#include "splat/axes.hpp"

namespace splatpack {
namespace {

constexpr const char* kAxesRule = "must name where +X, +Y and +Z point, such as RDF, RUB or LUF";

/// Whether each value is a finite float.
template <typename Values>
bool areFloats(const Values& values) {
  return std::ranges::all_of(values, [](double value) { return std::abs(value) <= FLT_MAX; });
}

template <typename Number>
bool isWithin(const std::optional<Number>& value, int64_t min, int64_t max) {
  return !value || (static_cast<int64_t>(*value) >= min && static_cast<int64_t>(*value) <= max);
}

}  // namespace

OptionChecks& OptionChecks::expect(bool holds, const char* option, const char* rule) {
  if (!holds && !error_) error_ = withHint(makeError(code::kInvalidOption, option, " ", rule, "."), option, "");
  return *this;
}

void OptionChecks::check(const MergeOptions& merge) {
  expect(merge.max_opacity >= 1 && merge.max_opacity <= 1.5625F, "maxOpacity", "must be from 1 to 1.5625");
}

void OptionChecks::check(const Step& step) {
  if (const auto* box = std::get_if<step::Crop>(&step)) {
    expect(std::ranges::equal(box->min, box->max, std::less_equal()), "crop", "must have its minimum corner first");
  } else if (const auto* sphere = std::get_if<step::CropSphere>(&step)) {
    expect(areFloats(sphere->center) && sphere->radius >= 0, "crop",
           "must have a centre, and a radius of zero or more");
  } else if (const auto* filter = std::get_if<step::Filter>(&step)) {
    expect(filter->min <= filter->max, "filter", "must have a min that is no greater than its max");
  } else if (const auto* invisible = std::get_if<step::DropInvisible>(&step)) {
    expect(invisible->min_opacity >= 0, "dropInvisible", "must be zero or more");
  } else if (const auto* transform = std::get_if<step::Transform>(&step)) {
    expect(transform->scale >= FLT_MIN && transform->scale <= FLT_MAX, "scale", "must be a positive number");
    expect(areFloats(transform->rotate) && transform->rotate != std::array<double, 4>{}, "rotate",
           "must be a quaternion that is not zero");
    expect(areFloats(transform->translate), "translate", "must be three finite numbers");
  } else if (const auto* straighten = std::get_if<step::Straighten>(&step)) {
    const double height = straighten->height.value_or(1);
    expect(height >= FLT_MIN && height <= FLT_MAX, "height", "must be a positive number");
  } else if (const auto* floaters = std::get_if<step::DropFloaters>(&step)) {
    expect(floaters->strength > 0 && std::isfinite(floaters->strength), "dropFloaters",
           "must have a positive strength");
  } else if (const auto* amount = std::get_if<step::Simplify>(&step)) {
    expect(amount->ratio > 0 && amount->ratio <= 1 && amount->count != 0, "simplify",
           "must be a count of 1 or more, or a ratio above 0 and at most 1");
    check(amount->merge);
  }
}

OptionChecks& OptionChecks::check(const Input& input) {
  for (const Step& step : input.steps) check(step);
  expect(isAxes(input.reading.source_axes.value_or("RUB")), "sourceAxes", kAxesRule);
  expect(input.reading.lod.value_or(0) >= 0, "lod", "must be zero or more");
  const auto* const* arrays = std::get_if<const Gaussians*>(&input.source);
  if (arrays == nullptr) return *this;
  const Gaussians& gaussians = **arrays;
  expect(isAxes(gaussians.traits.axes), "axes", kAxesRule);
  expect(gaussians.sh_degree >= 0 && gaussians.sh_degree <= kMaxShDegree, "shDegree", "must be from 0 to 8");
  for (size_t i = 0; i < kMaxPlanes && !error_; ++i) {
    const uint64_t bytes = checkedMultiply(gaussians.count, planeStrides(Layout::kFloats, gaussians.sh_degree)[i]);
    expect((gaussians.*kGaussianArrays[i]).size() * sizeof(float) == bytes, "count",
           "must agree with the size of every array");
  }
  return *this;
}

OptionChecks& OptionChecks::check(const JobOptions& job) {
  for (const Step& step : job.steps) check(step);
  expect(job.max_sh_degree.value_or(0) >= 0, "maxShDegree", "must be zero or more");
  expect(job.max_splats.value_or(0) <= UINT32_MAX, "limits.splats", "must be under 2^32");
  return expect(isAxes(job.axes.value_or("RUB")), "axes", kAxesRule);
}

OptionChecks& OptionChecks::check(const WriteOptions& options, FileType type) {
  const bool is_streamed = type == FileType::kStreamedSog;
  const bool is_sog = type == FileType::kSog || type == FileType::kSogFolder || is_streamed;
  const bool is_spz = type == FileType::kSpz;
  expect(!options.version || is_sog || is_spz, "version", "is a setting of SPZ and SOG");
  expect(isWithin(options.version, 2 + is_spz, 3 + is_spz), "version", "must be 3 or 4 for SPZ, and 2 or 3 for SOG");
  const bool has_zstd = is_spz && options.version != 3;
  expect(!options.compression_level || has_zstd || type == FileType::kKsplat, "compressionLevel",
         "is a setting of SPZ version 4 and .ksplat");
  expect(isWithin(options.compression_level, is_spz, is_spz ? 22 : 2), "compressionLevel",
         "must be from 1 to 22 for SPZ, and from 0 to 2 for .ksplat");
  expect(!options.sh_bits || (is_spz && isWithin(options.sh_bits, 1, 8)), "shBits",
         "must be from 1 to 8, and is a setting of SPZ");
  expect(
      !options.palette_size || (is_sog && isWithin(options.palette_size, 1, options.version == 3 ? 1 << 18 : 1 << 16)),
      "paletteSize", "must be from 1 to 65536, or to 262144 in version 3, and is a setting of SOG");
  const bool takes_target = is_spz || (is_sog && !is_streamed);
  constexpr const char* kTargetRule = "is a setting of SPZ, and of a SOG that is not streamed";
  expect(!options.max_bytes || takes_target || (options.is_site && options.make_levels), "maxBytes", kTargetRule);
  expect(!options.min_psnr || takes_target, "minPsnr", kTargetRule);
  expect(options.max_bytes != 0, "maxBytes", "must be one or more");
  expect(options.min_psnr.value_or(1) >= 1 && options.min_psnr.value_or(1) <= 100, "minPsnr", "must be from 1 to 100");
  expect(!options.sh_bits || !options.hasTarget(), "shBits", "is chosen by the encoder when it has a target");
  expect(!options.full_precision || (is_sog && !options.hasTarget()), "fullPrecision",
         "is a setting of a SOG that has no target");
  expect(!options.make_levels || is_streamed, "levels", "is a setting of a streamed SOG, whose name is lod-meta.json");
  if (options.make_levels) check(*options.make_levels);
  expect(isWithin(options.leaf_splats, 16, 1 << 26), "leafSplats", "must be from 16 to 2^26");
  return expect(isWithin(std::optional(options.file_splats), 16, 1 << 26), "fileSplats", "must be from 16 to 2^26");
}

OptionChecks& OptionChecks::check(const AnyCamera& camera) {
  if (const auto* matrices = std::get_if<MatrixCamera>(&camera)) {
    return expect(areFloats(matrices->view) && areFloats(matrices->projection), "camera", "must have finite matrices");
  }
  if (const auto* framed = std::get_if<AutoCamera>(&camera)) {
    expect(framed->fov.value_or(1) > 0 && framed->fov.value_or(1) < 180, "fov", "must be between 0 and 180 degrees");
    return expect(framed->index < framed->count, "camera", "must have an index that is less than its count");
  }
  const auto& placed = std::get<Camera>(camera);
  const bool is_finite =
      areFloats(placed.position) && areFloats(placed.up) && areFloats(placed.target.value_or(Point3{}));
  expect(is_finite && placed.target != placed.position, "camera",
         "must have a finite position, and a target elsewhere");
  expect(placed.fov > 0 && placed.fov < 180, "camera.fov", "must be between 0 and 180 degrees");
  return expect(placed.orthographic_height.value_or(1) > 0, "camera.orthographicHeight", "must be positive");
}

OptionChecks& OptionChecks::check(const Canvas& canvas, uint32_t min_side, uint32_t max_side) {
  const auto [shorter, longer] = std::minmax(canvas.width, canvas.height);
  expect(shorter >= min_side && longer <= max_side, "width",
         "and height must be from 1 to 16384, at most 16383 for WebP, and at least 11 for a comparison");
  return expect(std::ranges::all_of(canvas.background, [](float v) { return v >= 0 && v <= 1; }), "background",
                "must be four numbers from 0 to 1");
}

}  // namespace splatpack
