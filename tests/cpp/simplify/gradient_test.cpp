#include "simplify/gradient.hpp"

#include "catch.hpp"
#include "simplify/ellipsoid.hpp"

using namespace splatpack;
using namespace splatpack::simplifier;

namespace {

constexpr size_t kSplats = 7;

float laneOf(Float4 value, size_t lane) { return std::bit_cast<std::array<float, 4>>(value)[lane]; }
float laneOf(const Vector3& v, size_t axis, size_t lane) { return laneOf(std::array{v.x, v.y, v.z}[axis], lane); }

/// Overlapping splats at depths well apart, so that no small change reorders them.
void fill(SplatTable& splats, uint32_t seed) {
  std::mt19937 random(seed);
  const auto between = [&](float low, float high) { return low + (high - low) * (random() % 10000) / 10000; };
  REQUIRE(splats.allocate(kSplats, 1));
  for (size_t i = 0; i < kSplats; ++i) {
    for (size_t k = 0; k < splats.fields(); ++k) splats.at(i, k) = between(-0.2F, 0.2F);
    for (size_t axis = 0; axis < 3; ++axis) {
      splats.at(i, field::kPosition + axis) = axis == 2 ? static_cast<float>(i) : between(-1.5F, 1.5F);
      splats.at(i, field::kScale + axis) = between(0.2F, 1.2F);
      splats.at(i, field::kColor + axis) = between(0.4F, 1);
    }
    splats.at(i, field::kOpacity) = between(0.3F, 0.9F);
  }
}

/// Two tiles wide, so that splats straddle an edge. It cuts no splat short, since a cut has no derivative.
View smoothView(bool antialiased) {
  View view;
  view.right = {1.6F, 1.2F, 0, 0};
  view.down = {-1.2F, 1.6F, 0, 0};
  view.depth = {0, 0, 1, 0};
  view.direction = {0.48F, 0.6F, 0.64F, 0};
  view.width = 2 * kTileSide;
  view.height = kTileSide;
  view.antialiased = antialiased;
  view.squared_reach = 30;
  view.min_alpha = 1e-8F;
  view.min_transmittance = 0;
  return view;
}

}  // namespace

TEST_CASE("the error's gradient agrees with central differences, for every value of every splat") {
  SplatTable expected, actual, changed;
  fill(expected, 1);
  fill(actual, 2);
  // One channel of one splat is clamped at zero.
  actual.at(3, field::kColor) = -1;
  PictureError error;
  REQUIRE(error.allocate());

  for (const bool antialiased : {false, true}) {
    const View view = smoothView(antialiased);
    const ShBasis basis(1, Vector3::broadcast(view.direction));
    std::array<PixelSums, 8> sums{};
    REQUIRE(error.measure(view, {expected, {}}, {actual, {}}, sums));

    double max_value = 0;
    const auto check = [&](const char* what, float derivative, auto change) {
      constexpr float kStep = 0.02F;
      const auto error_at = [&](float step) {
        REQUIRE(changed.copyFrom(actual));
        change(step);
        return *error.measure(view, {expected, {}}, {changed, {}}, {});
      };
      const double difference = (error_at(kStep) - error_at(-kStep)) / (2 * kStep);
      CAPTURE(antialiased, what, derivative, difference);
      CHECK(std::abs(derivative - difference) <= 0.01 * std::abs(difference) + 0.004);
      max_value = std::max(max_value, std::abs(difference));
    };

    for (size_t i = 0; i < kSplats; ++i) {
      CAPTURE(i);
      const size_t lane = i % 4;
      const Gradient gradient = gradientOf(actual.group(i / 4), &sums[i - lane], view, basis);
      const LocalAxes axes = LocalAxes::of(actual.group(i / 4) + field::kRotation);
      check("opacity", laneOf(gradient.log_opacity, lane),
            [&](float step) { changed.at(i, field::kOpacity) *= std::exp(step); });
      for (size_t axis = 0; axis < 3; ++axis) {
        const Vector3 along = std::array{axes.x, axes.y, axes.z}[axis];
        check("position", laneOf(gradient.step, axis, lane), [&](float step) {
          for (size_t k = 0; k < 3; ++k) changed.at(i, field::kPosition + k) += step * laneOf(along, k, lane);
        });
        check("rotation", laneOf(gradient.rotation, axis, lane), [&](float step) {
          std::array<Float4, 3> rotation{0.0F, 0.0F, 0.0F};
          rotation[axis] = std::sin(step / 2);
          const auto rotated =
              rotateLocally(actual.group(i / 4) + field::kRotation, Vector3::load(rotation.data()), std::cos(step / 2));
          for (size_t k = 0; k < 4; ++k) changed.at(i, field::kRotation + k) = laneOf(rotated[k], lane);
        });
        check("scale", laneOf(gradient.log_scale, axis, lane),
              [&](float step) { changed.at(i, field::kScale + axis) *= std::exp(step); });
        check("colour", laneOf(gradient.color, axis, lane),
              [&](float step) { changed.at(i, field::kColor + axis) += step; });
        check("SH", laneOf(gradient.color * basis[axis], axis, lane),
              [&](float step) { changed.at(i, field::kSh + 4 * axis) += step; });
      }
    }
    // The absolute tolerance is small beside the derivatives.
    CHECK(max_value > 1);
  }
}

TEST_CASE("an ellipsoid has the covariance that it was made from, with its smallest scale last") {
  std::mt19937 random(3);
  const auto lanes = [&] {
    const auto next = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
    return Float4(next(), next(), next(), next());
  };
  const auto covariance_of = [](const Float4* rotation, const Vector3& scale) {
    const LocalAxes axes = LocalAxes::of(rotation);
    const std::array rows{Vector3{axes.x.x, axes.y.x, axes.z.x} * scale, Vector3{axes.x.y, axes.y.y, axes.z.y} * scale,
                          Vector3{axes.x.z, axes.y.z, axes.z.z} * scale};
    Symmetric3 covariance;
    for (size_t i = 0; i < 9; ++i) covariance[i / 3][i % 3] = dot(rows[i / 3], rows[i % 3]);
    return covariance;
  };
  for (int round = 0; round < 50; ++round) {
    const std::array rotation{lanes(), lanes(), lanes(), lanes()};
    // A general shape, a disc, a needle and a sphere.
    const Vector3 scale{Float4(0.1F, 1, 0, 1), Float4(1, 0, 1, 1), Float4(0.4F, 1, 0, 1)};
    const Symmetric3 given = covariance_of(rotation.data(), scale);
    const Ellipsoids found = ellipsoidsOf(given);
    const Symmetric3 again = covariance_of(found.rotation.data(), found.scale);
    for (size_t i = 0; i < 9; ++i) CHECK(all(abs(again[i / 3][i % 3] - given[i / 3][i % 3]) < 1e-5F));
    CHECK(all(found.scale.z <= min(found.scale.x, found.scale.y)));
  }
}
