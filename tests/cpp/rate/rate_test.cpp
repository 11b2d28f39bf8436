#include <functional>

#include "catch.hpp"
#include "formats/webp/lossless_reader.hpp"
#include "formats/webp/lossless_writer.hpp"
#include "rate/canonical.hpp"
#include "rate/price_search.hpp"
#include "simplify/ellipsoid.hpp"
#include "simplify/gradient.hpp"
#include "spatial/hilbert.hpp"

using namespace splatpack;
using namespace splatpack::rate;

namespace {

void makeSplat(SplatTable& splats) {
  constexpr std::array<float, field::kSh> kValues{0.3F, -0.2F, 0,    0.5F, -0.1F, 0.7F, 0.2F,
                                                  0.8F, 2.5F,  1.4F, 0.9F, 0.7F,  0.8F, 0.6F};
  REQUIRE(splats.allocate(1, 0));
  for (size_t i = 0; i < kValues.size(); ++i) splats.at(0, i) = kValues[i];
}

/// In perspective, and from far enough that a step hardly changes the splat's size.
View viewFromAfar() {
  View view;
  view.origin = {0, 0, -400, 0};
  view.right = {1000, 0, 0, 0};
  view.down = {0, 1000, 0, 0};
  view.divisor = view.depth = {0, 0, 1, 0};
  view.direction = {0, 0, 0, 1};
  view.width = view.height = 2 * kTileSide;
  view.squared_reach = 30;
  view.min_alpha = 1e-8F;
  return view;
}

}  // namespace

TEST_CASE("a sensitivity predicts the error that a small change causes in a picture") {
  constexpr float kStep = 0.02F;
  const View view = viewFromAfar();
  SplatTable original, changed;
  makeSplat(original);
  SensitivityMeter meter;
  REQUIRE(meter.begin(original));
  REQUIRE(meter.measure(view));
  Sensitivity s{};
  meter.finish(1, {&s, 1});
  simplifier::PictureError error;
  REQUIRE(error.allocate());

  // The predictions include a minimum contrast and shared errors, so they may be a little high, but not low.
  const auto check = [&](const char* what, float predicted, float max_ratio, auto change) {
    REQUIRE(changed.copyFrom(original));
    change();
    const double measured = 2.0 / 3 * *error.measure(view, {original, {}}, {changed, {}}, {}) / (kStep * kStep);
    CAPTURE(what, predicted, measured);
    CHECK(predicted > 0.95 * measured);
    CHECK(predicted < max_ratio * measured);
  };
  const float size = original.at(0, field::kScale + 1);
  check("opacity", s.removal, 1.1F, [&] { changed.at(0, field::kOpacity) *= 1 + kStep; });
  check("colour", s.color, 1.25F, [&] { changed.at(0, field::kColor) += kStep; });
  for (size_t axis = 0; axis < 3; ++axis) {
    CAPTURE(axis);
    if (axis < 2)
      check("step", s.position[axis], 1.8F, [&] { changed.at(0, field::kPosition + axis) += kStep * size; });
    const float scale = original.at(0, field::kScale + axis);
    const float variance = scale * scale + 0.1F * kStep * size * size;
    check("scale", 0.01F * s.variance[axis], 1.1F, [&] { changed.at(0, field::kScale + axis) = std::sqrt(variance); });
    check("rotation", s.rotation[axis], 1.1F, [&] {
      const auto half_turn = [&](size_t i) { return Float4(i == axis ? kStep / 2 : 0); };
      Float4* rotation = changed.group(0) + field::kRotation;
      std::ranges::copy(simplifier::rotateLocally(rotation, {half_turn(0), half_turn(1), half_turn(2)}, 1.0F),
                        rotation);
    });
  }
}

TEST_CASE("a canonical splat has falling scales and the largest w, and draws the same picture") {
  WeighedSplats weighed;
  makeSplat(weighed.splats);
  REQUIRE(weighed.sensitivities.allocate(1));
  weighed.sensitivities[0].rotation = {1, 2, 3};
  const CanonicalSplat splat(weighed, 0, 1);
  CHECK(splat.scale == std::array{2.5F, 1.4F, 0.8F});
  CHECK(splat.sensitivity.rotation == std::array{2.0F, 3.0F, 1.0F});
  for (const float part : splat.rotation) CHECK(std::abs(part) <= splat.rotation[3]);
  SplatTable renamed;
  REQUIRE(renamed.allocate(1, 0));
  splat.store(0, renamed);
  simplifier::PictureError error;
  REQUIRE(error.allocate());
  CHECK(*error.measure(viewFromAfar(), {weighed.splats, {}}, {renamed, {}}, {}) < 1e-6);
}

TEST_CASE("the search for a price meets a bound that can be met, and ends at one that cannot") {
  std::vector<Sensitivity> splats(1000);
  for (size_t i = 0; i < splats.size(); ++i) splats[i].removal = std::exp2(static_cast<float>(i % 17));
  // Unlike the search's own estimate, this has a floor and a ceiling. The highest price gives 4,047 bytes.
  const auto bytes_at = [](float price) { return 3000 + 20000 / (1 + std::sqrt(price / 50.0)); };
  for (const double limit : {100.0, 4200.0, 15000.0, 1e6}) {
    CAPTURE(limit);
    PriceSearch search(splats, 8, {Bound::kBytes, limit, 0.02}, 1);
    double best = 0;
    for (int trials = 0; !search.isDone(); ++trials) {
      REQUIRE(trials < 15);
      const double bytes = bytes_at(search.price());
      if (search.record(bytes)) best = bytes;
    }
    CHECK(search.hasMetBound() == (limit > 3000));
    CHECK(best <= std::max(limit, 4200.0));
    CHECK(best >= 0.98 * std::min(limit, 23000.0));
  }
}

TEST_CASE("the Hilbert curve visits a cube's points in one run, each beside the last") {
  std::vector<std::pair<uint64_t, std::array<int, 3>>> points;
  for (uint32_t i = 0; i < 512; ++i) {
    const std::array<uint32_t, 3> at{40000 + i % 8, 1024 + i / 8 % 8, 65528 + i / 64};
    points.emplace_back(hilbertIndex(at), std::bit_cast<std::array<int, 3>>(at));
  }
  std::ranges::sort(points);
  CHECK(points.back().first - points.front().first == 511);
  for (size_t i = 1; i < points.size(); ++i) {
    int distance = 0;
    for (size_t axis = 0; axis < 3; ++axis) distance += std::abs(points[i].second[axis] - points[i - 1].second[axis]);
    REQUIRE(distance == 1);
  }
}

TEST_CASE("lossless WebP gives its pixels back: noise, runs, few colours and very uneven counts") {
  constexpr uint32_t kWidth = 180;
  std::mt19937 random(3);
  const std::array<std::function<uint32_t(size_t)>, 5> images{
      [&](size_t) { return static_cast<uint32_t>(random()); }, [](size_t) { return 0x12345678U; },
      [](size_t i) { return static_cast<uint32_t>(i * i / 9'000'000) * 0x01030507U; },
      [&](size_t) { return static_cast<uint32_t>(random() % 9) * 0x1F3D5B79U; },
      [](size_t i) { return static_cast<uint32_t>(std::countr_zero(i + 1)); }};
  for (size_t variant = 0; variant < 4 * images.size(); ++variant) {
    CAPTURE(variant);
    std::vector<uint32_t> pixels(variant == 16 ? kWidth * 400 : kWidth * 50);
    for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = images[variant / 4](i);
    const std::vector<uint32_t> bands = variant % 3 == 0 ? std::vector<uint32_t>{16, 48} : std::vector<uint32_t>();
    webp::BitWriter file;
    REQUIRE(webp::writeLossless(pixels, kWidth, {(variant & 1) != 0, (variant & 2) != 0}, bands, file));
    webp::SpanSource source(file.bytes().subspan(20));
    webp::LosslessReader reader;
    REQUIRE(reader.open(source, pixels.size()));
    for (Bytes left = asBytes(std::span(pixels)); !left.empty();) {
      const Result<Bytes> rows = reader.nextRows();
      REQUIRE(rows);
      REQUIRE(std::memcmp(rows->data(), left.data(), rows->size()) == 0);
      left = left.subspan(rows->size());
    }
  }
}
