#include "ops/antialiasing_task.hpp"

#include <algorithm>

#include "raster/metrics.hpp"
#include "survey/survey.hpp"

namespace splatpack {
namespace {

using raster::SplatTable;
namespace field = raster::field;

constexpr uint32_t kViews = 12;
/// The antialiasing filter is measured in pixels, so a conversion is exact at only one picture size. It must be
/// accurate enough at both of these sizes.
constexpr std::array<uint32_t, 2> kPictureSides{384, 768};
/// The mean squared error at 35.5 dB. That leaves half a decibel for a writer's rounding.
constexpr double kMaxSquaredError = 2.82e-4;
/// The picture sizes that the conversion is matched to, from the smallest change to the largest. Zero means no change,
/// which is exact in close views.
constexpr std::array<double, 3> kMatchedSides{0, 1024, 512};

/// Returns the root mean square of a splat's area on screen over all directions, up to a constant factor.
double areaOf(const Point3& variance) {
  return std::sqrt(variance[0] * variance[1] + variance[1] * variance[2] + variance[2] * variance[0]);
}

/// Without antialiasing, a splat is blurred more and is not faded to compensate. So shrink it by the extra blur as far
/// as possible, and lower its opacity to make up the rest.
SplatFactors factorsFor(const Point3& scale, double pixel) {
  const double plain_blur = raster::View{}.blur() * pixel * pixel;
  const double extra_blur = plain_blur - raster::View{.antialiased = true}.blur() * pixel * pixel;
  if (!(extra_blur > 0)) return {{1, 1, 1}, 1};
  SplatFactors factors{};
  Point3 before, after;
  for (size_t axis = 0; axis < 3; ++axis) {
    before[axis] = scale[axis] * scale[axis];
    const double kept = std::max(0.25, before[axis] / (before[axis] + extra_blur));
    factors.scale[axis] = static_cast<float>(std::sqrt(kept));
    after[axis] = before[axis] * kept + plain_blur;
  }
  factors.opacity = static_cast<float>(std::min(1.0, areaOf(before) / areaOf(after)));
  return factors;
}

class Conversion {
 public:
  Conversion(Host& host, const SplatTable& original, const survey::Survey& found)
      : host_(host), original_(original), upright_(found.upright()) {
    for (uint32_t index = 0; index < kViews; ++index) {
      cameras_.push_back(std::get<Camera>(found.complete(AutoCamera{.index = index, .count = kViews}, 1)));
    }
  }

  /// Converts the scene for square pictures with this side. Each splat is assumed to be at its median distance from the
  /// cameras.
  Status convertFor(double side) {
    SPLATPACK_TRY(converted_.copyFrom(original_));
    SPLATPACK_TRY(factors_.allocate(side > 0 ? original_.count() : 0));
    for (size_t splat = 0; splat < factors_.size(); ++splat) {
      const auto triple = [&](size_t first) {
        return Point3{original_.at(splat, first), original_.at(splat, first + 1), original_.at(splat, first + 2)};
      };
      const SplatFactors factors =
          factorsFor(triple(field::kScale), viewHeightAt(multiply(upright_, triple(field::kPosition))) / side);
      for (size_t axis = 0; axis < 3; ++axis) converted_.at(splat, field::kScale + axis) *= factors.scale[axis];
      converted_.at(splat, field::kOpacity) *= factors.opacity;
      factors_[splat] = factors;
    }
    return {};
  }

  Task<bool> looksTheSame(Progress progress) {
    for (const uint32_t side : kPictureSides) {
      double error = 0;
      for (const Camera& camera : cameras_) {
        co_await draw(expected_, original_, camera, side, true);
        co_await draw(actual_, converted_, camera, side, false);
        error += raster::meanSquaredError(expected_.picture(), actual_.picture());
        if (error > kMaxSquaredError * kViews) co_return false;
        progress.part(1, kViews * kPictureSides.size()).set(1.0);
      }
    }
    co_return true;
  }

  std::span<const SplatFactors> factors() const { return factors_.span(); }

 private:
  /// The median height of the cameras' views at a point's distance.
  double viewHeightAt(const Point3& point) const {
    using namespace picture;
    std::array<double, kViews> distances;
    for (size_t i = 0; i < kViews; ++i) distances[i] = length(point - cameras_[i].position);
    std::ranges::nth_element(distances, distances.begin() + kViews / 2);
    return 2 * tangentOfHalf(cameras_[0].fov) * distances[kViews / 2];
  }

  Task<> draw(raster::PictureRenderer& renderer, const SplatTable& splats, const Camera& camera, uint32_t side,
              bool antialiased) {
    const Canvas canvas{side, side};
    co_await renderer.begin(splats, picture::viewOf(camera, {upright_, antialiased}, canvas), canvas.background);
    while (renderer.renderRow()) co_await host_.pause();
  }

  Host& host_;
  const SplatTable& original_;
  Matrix3 upright_;
  std::vector<Camera> cameras_;
  SplatTable converted_;
  Buffer<SplatFactors> factors_;
  raster::PictureRenderer expected_, actual_;
};

}  // namespace

Task<Blobs> removeAntialiasing(Context& context, Blobs arguments, Progress progress) {
  const AntialiasingArguments given = co_await takeValue<AntialiasingArguments>(arguments);
  RowStore rows(context, given.layout);
  co_await rows.addPages(std::move(arguments));
  const SplatTable original = co_await rows.takeTable();
  const survey::Survey found(survey::sampleOf(original), {{given.axes.begin(), given.axes.end()}, given.other_axes});
  Conversion conversion(context.host, original, found);
  for (const double side : kMatchedSides) {
    co_await conversion.convertFor(side);
    const bool is_found = co_await conversion.looksTheSame(progress.part(1, kMatchedSides.size()));
    if (!is_found) continue;
    Blobs results = co_await context.message(true);
    co_await context.append(results, asBytes(conversion.factors()));
    co_return results;
  }
  co_return co_await context.message(false);
}

}  // namespace splatpack
