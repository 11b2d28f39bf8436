#include "survey/framing.hpp"

namespace splatpack::survey {
namespace {

constexpr size_t kMaxBalls = 8192;
/// The share of splats that may be strays, and fall outside the picture.
constexpr double kStrays = 0.002;
/// The part of the picture's width or height that the subject fills.
constexpr double kFill = 0.92;

/// The splats that show from a direction, each counted by the contrast round it in a small orthographic picture. A
/// capture has most splats where its maker looked closest, and a face has more contrast than the back of a head.
double detailSeenFrom(std::span<const Splat> subject, const Matrix3& upright, const Framing& framing,
                      const Point3& direction) {
  constexpr size_t kSide = 48;
  struct Pixel {
    double transmittance = 1;
    /// Of the splats that show: their number, and the sums of their brightness and of its square.
    double count = 0, sum = 0, squares = 0;
  };
  const Matrix3 axes = picture::cameraAxes(direction);
  const double pixel_size = 2 * framing.radius() / kSide;
  std::vector<Point3> places;
  std::vector<std::pair<double, size_t>> order;
  for (const Splat& splat : subject) {
    places.push_back(multiply(axes, multiply(upright, splat.centre()) - framing.bounds().centre()) * (1 / pixel_size));
    order.emplace_back(-places.back()[2], order.size());
  }
  std::ranges::sort(order);

  std::vector<Pixel> pixels(kSide * kSide);
  for (const auto& [depth, index] : order) {
    const double x = places[index][0] + kSide / 2.0;
    const double y = places[index][1] + kSide / 2.0;
    if (!(std::min(x, y) >= 0 && std::max(x, y) < kSide)) continue;
    const Splat& splat = subject[index];
    Pixel& pixel = pixels[static_cast<size_t>(y) * kSide + static_cast<size_t>(x)];
    const double shown = pixel.transmittance * splat.opacity;
    pixel.count += shown;
    pixel.sum += shown * splat.brightness();
    pixel.squares += shown * splat.brightness() * splat.brightness();
    // A disc is seen at half of its area, on average.
    pixel.transmittance *= std::exp(-0.5 * splat.weight * splat.coverage() / (pixel_size * pixel_size));
  }
  // A plain surface has this contrast, so that rounding does not choose between two of them.
  constexpr double kMinContrast = 0.005;
  double detail = 0;
  for (const Pixel& pixel : pixels) {
    detail +=
        std::sqrt(std::max(0.0, pixel.count * pixel.squares - pixel.sum * pixel.sum)) + kMinContrast * pixel.count;
  }
  return detail;
}

}  // namespace

Framing::Framing(std::span<const Splat> subject, const Matrix3& upright, double fov)
    : bounds_(boxOf(subject, upright, kStrays)), fov_(fov) {
  for (const Splat& splat : randomPick(subject, kMaxBalls)) {
    // Two standard deviations, though not of a needle's length.
    balls_.push_back({multiply(upright, splat.centre()), 2.0 * splat.sortedScale()[1]});
  }
  const double radius =
      upperEnd([&](const Ball& ball) { return length(ball.centre - bounds_.centre()) + ball.radius; });
  if (radius > 0) radius_ = radius;
}

double Framing::upperEnd(const std::function<double(const Ball&)>& measure) const {
  std::vector<double> values(balls_.size());
  std::ranges::transform(balls_, values.begin(), measure);
  return quantile(values, 1 - kStrays);
}

Camera Framing::from(const Point3& direction, double aspect) const {
  const Matrix3 axes = picture::cameraAxes(direction);
  const Point3 middle = bounds_.centre();
  Camera camera{.fov = fov_};
  Point3 target = middle;
  double away = 0;
  for (size_t side = 0; side < 2; ++side) {
    const double slope = (side == 0 ? aspect : 1) * kFill * picture::tangentOfHalf(camera.fov);
    // How far the subject reaches toward the plane through one edge of the picture.
    const auto reach = [&](double sign) {
      return upperEnd([&](const Ball& ball) {
        const Point3 offset = ball.centre - middle;
        return sign * dot(offset, axes[side]) + ball.radius + slope * dot(offset, direction);
      });
    };
    const double ahead = reach(1);
    const double behind = reach(-1);
    away = std::max(away, (ahead + behind) / 2 / slope);
    target = target + axes[side] * ((ahead - behind) / 2);
  }
  camera.position = target + direction * (away > 0 ? away : 1);
  camera.target = target;
  return camera;
}

size_t findFront(std::span<const Splat> subject, const Matrix3& upright, const Framing& framing,
                 std::span<const Point3> directions) {
  // Many scenes have been turned to face the first direction, so it is kept in any doubt.
  constexpr double kMinGain = 1.4;
  std::vector<double> details;
  for (const Point3& direction : directions) details.push_back(detailSeenFrom(subject, upright, framing, direction));
  details.front() *= kMinGain;
  return std::ranges::max_element(details) - details.begin();
}

}  // namespace splatpack::survey
