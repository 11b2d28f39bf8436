#include <bit>

#include "catch.hpp"
#include "core/simd_math.hpp"
#include "splat/sink.hpp"

using namespace splatpack;

namespace {

double halfValue(int half) {
  const int exponent = half >> 10 & 31;
  const double magnitude =
      exponent == 0 ? std::ldexp(half & 1023, -24) : std::ldexp(1024 + (half & 1023), exponent - 25);
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

void fillRandomly(Block& block, size_t count, std::mt19937& random) {
  const auto next = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
  block.count = count;
  float* sh = block.ownShRows();
  for (size_t i = 0; i < count; ++i) {
    for (size_t axis = 0; axis < 3; ++axis) {
      block.position[axis][i] = 50 * next();
      block.log_scale[axis][i] = 4 * next() - 3;
      block.color[axis][i] = next() + 1;
    }
    for (Column& column : block.rotation) column[i] = next();
    block.opacity[i] = std::fabs(next());
    for (size_t k = 0; k < shValues(block.sh_degree); ++k) *sh++ = next();
  }
}

}  // namespace

TEST_CASE("exp and log are within two units in the last place of the C library's") {
  double worst_exp = 0;
  double worst_log = 0;
  for (int step = -8600; step < 8700; ++step) {
    const float x = static_cast<float>(step) * 0.010001F;
    const float y = std::exp(x);
    worst_exp = std::max(worst_exp, std::fabs(exp(Float4(x)).lane<0>() / std::exp(static_cast<double>(x)) - 1));
    if (y != 1)
      worst_log = std::max(worst_log, std::fabs(log(Float4(y)).lane<0>() / std::log(static_cast<double>(y)) - 1));
  }
  CHECK(worst_exp < 0x1p-22);
  CHECK(worst_log < 0x1p-22);
}

TEST_CASE("exp, log and sigmoid give the limits at infinity and keep NaN") {
  CHECK(exp(Float4(-kInfinity)).lane<0>() == 0);
  CHECK(all(log(Float4(0, 1, kInfinity, -1)) == Float4(-kInfinity, 0, kInfinity, 0)));
  CHECK(all(sigmoid(Float4(-kInfinity, 0, kInfinity, 200)) == Float4(0, 0.5F, 1, 1)));
  for (const Float4 result : {exp(Float4(NAN)), log(Float4(NAN)), sigmoid(Float4(NAN))})
    CHECK(std::isnan(result.lane<0>()));
}

TEST_CASE("every finite half converts exactly both ways, and values between round to the nearest even") {
  int wrong = 0;
  for (int half = 0; half < 0x10000; ++half) {
    if ((half & 0x7C00) == 0x7C00) continue;
    const auto value = static_cast<float>(halfValue(half));
    wrong += fromHalf(half).lane<0>() != value || toHalf(value).lane<0>() != half ? 1 : 0;
    if ((half & 0x7FFF) == 0x7BFF) continue;
    const auto tie = static_cast<float>((halfValue(half) + halfValue(half + 1)) / 2);
    const Int4 rounded = toHalf(Float4(std::nextafter(tie, 0.0F), tie, std::nextafter(tie, 2 * tie), value));
    wrong += all(rounded == Int4(half, half + half % 2, half + 1, half)) ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(all(toHalf(Float4(1e9F, -kInfinity, 65520, 0)) == Int4(0x7BFF, 0xFBFF, 0x7BFF, 0)));
  CHECK(fromHalf(0xFC00).lane<0>() == -kInfinity);
}

TEST_CASE("compact gives the published words") {
  SplatSink sink;
  REQUIRE(sink.open(Layout::kCompact, 0, {}));
  Block& block = sink.block();
  block.count = 1;
  block.position.store(0, {0.0F, 0.0F, 0.0F});
  block.rotation.store(0, {0.2F, -0.4F, 0.4F, 0.8F});
  block.log_scale.store(0, {-3.0F, -4.0F, -5.0F});
  block.color.store(0, {0.75F, 0.5F, 0.25F});
  block.opacity.store(0, 0.8F);
  sink.commit();
  const PlanePointers planes = sink.window().at(0);
  CHECK(static_cast<uint32_t>(Int4::load(planes[kColorPlane]).lane<0>()) == 0x10080180);
  CHECK(static_cast<uint32_t>(Int4::load(planes[kTransformAPlane]).lane<3>()) == 0xa6167498);
  CHECK(static_cast<uint32_t>(Int4::load(planes[kTransformBPlane]).lane<0>()) == 0xb655616d);
}

// Under ASan, this also shows that no kernel strays past the slack of a full window.
TEST_CASE("a window filled by blocks of uneven sizes decodes to what went in, in every layout and degree") {
  for (const Layout layout : {Layout::kCompact, Layout::kTight, Layout::kLarge, Layout::kFloats}) {
    for (int degree = 0; degree <= (layout == Layout::kFloats ? kMaxShDegree : kMaxPackedShDegree); ++degree) {
      CAPTURE(static_cast<int>(layout), degree);
      SplatSink packed, exact, unpacked;
      REQUIRE(packed.open(layout, degree, {}));
      REQUIRE(exact.open(Layout::kFloats, degree, {}));
      REQUIRE(unpacked.open(Layout::kFloats, degree, {}));
      for (SplatSink* sink : {&packed, &exact}) {
        std::mt19937 random(degree);
        for (const size_t count : {1, 3, 5, 255, 248, 256, 256, 256, 256, 256, 256}) {
          REQUIRE(sink->hasSpace());
          fillRandomly(sink->block(), count, random);
          sink->commit();
        }
      }
      REQUIRE(packed.collect() == PlaneWindow::kCapacity);
      readPlanes(packed.window(), layout, degree, {}, PlaneWindow::kCapacity, unpacked);

      for (const size_t plane : {0, 2, 3, 4, 5}) {
        const auto* actual = reinterpret_cast<const float*>(unpacked.window().at(0)[plane]);
        const auto* expected = reinterpret_cast<const float*>(exact.window().at(0)[plane]);
        size_t wrong = 0;
        for (size_t i = 0; i < PlaneWindow::kCapacity * exact.window().stride(plane) / 4; ++i) {
          wrong +=
              std::fabs(actual[i] - expected[i]) <= (plane == kScalesPlane ? 0.0421F * expected[i] : 0.005F) ? 0 : 1;
        }
        CAPTURE(plane);
        CHECK(wrong == 0);
      }
    }
  }
}

TEST_CASE("degree 1 rotates like a vector, and a similarity moves the bounds") {
  SplatSink sink;
  REQUIRE(sink.open(Layout::kFloats, 1, {}));
  REQUIRE(sink.setTransform(Similarity({{{0.6, -0.8, 0}, {0.8, 0.6, 0}, {0, 0, 1}}}, 2, {10, 0, 0})));
  std::mt19937 random(1);
  Block& block = sink.block();
  fillRandomly(block, 1, random);
  block.position.store(0, {1.0F, 0.0F, 3.0F});
  // The vector is (-sh[2], -sh[0], sh[1]): here (1, 0, 0.5).
  float* sh = block.ownShRows();
  sh[0] = 0, sh[1] = 0.5F, sh[2] = -1;
  sink.commit();
  CHECK(all(abs(Float4(-sh[2], -sh[0], sh[1], 0) - Float4(0.6F, 0.8F, 0.5F, 0)) < 1e-6F));
  const Vec3 corner = sink.bounds().max;
  CHECK(all(abs(Float4(corner[0], corner[1], corner[2], 0) - Float4(11.2F, 1.6F, 6, 0)) < 1e-5F));
}
