#include <bit>

#include "catch.hpp"
#include "sort/depth_sorter.hpp"

using namespace splatpack;

namespace {

using Point = std::array<float, 3>;

constexpr ViewTransform kAtOrigin{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};

Centres centresOf(const std::vector<Point>& points) {
  std::vector<uint32_t> plane;
  for (const Point& point : points) {
    for (const float value : point) plane.push_back(std::bit_cast<uint32_t>(value));
    plane.push_back(0);
  }
  Centres centres;
  REQUIRE(centres.allocate(points.size()));
  REQUIRE(centres.set(0, plane, false));
  return centres;
}

std::vector<uint32_t> sorted(const Centres& centres, const std::vector<SortRun>& runs,
                             const std::vector<ViewTransform>& transforms, bool radial = false) {
  DepthSorter sorter;
  REQUIRE(sorter.sort({&centres, 1}, runs, transforms, radial));
  return {sorter.order().begin(), sorter.order().end()};
}

std::vector<uint32_t> sorted(const std::vector<Point>& points, bool radial = false) {
  return sorted(centresOf(points), {{0, 0, static_cast<uint32_t>(points.size()), 0, 0}}, {kAtOrigin}, radial);
}

/// Points whose depths are spread evenly over the octaves from `nearest` to `farthest`.
std::vector<Point> scatter(size_t count, float nearest, float farthest) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> unit(0, 1);
  std::vector<Point> points(count);
  for (Point& point : points) {
    const float depth = nearest * std::pow(farthest / nearest, unit(random));
    point = {depth * (unit(random) - 0.5F), depth * (unit(random) - 0.5F), -depth};
  }
  return points;
}

}  // namespace

TEST_CASE("every splat is in the order once, back to front within one part in 65,536") {
  for (const size_t count : {1, 3, 4, 5, 1000, 140000}) {
    for (const float farthest : {2.001F, 3.0F, 1e5F}) {
      for (const bool radial : {false, true}) {
        CAPTURE(count, farthest, radial);
        const std::vector<Point> points = scatter(count, 2, farthest);
        const std::vector<uint32_t> order = sorted(points, radial);
        REQUIRE(order.size() == count);
        std::vector<uint8_t> seen(count);
        double nearest = INFINITY;
        size_t faults = 0;
        for (const uint32_t index : order) {
          const auto [x, y, z] = points.at(index);
          const double depth = radial ? std::hypot(double{x}, double{y}, double{z}) : -z;
          faults += seen[index]++ + (depth > nearest * (1 + 1.05 / 65536));
          nearest = std::min(nearest, depth);
        }
        CHECK(faults == 0);
      }
    }
  }
}

TEST_CASE("a pair 1 mm apart is in order beside a splat 100 km away, in a small scene or a large one") {
  for (const size_t others : {0, 140000}) {
    for (const float depth : {0.1F, 5.0F, 100.0F}) {
      std::vector<Point> points{{0, 0, -depth}, {0, 0, -depth - 0.001F}, {0, 0, -1e5F}};
      points.resize(3 + others, {0, 0, 1});
      const std::vector<uint32_t> order = sorted(points);
      CAPTURE(others, depth);
      CHECK(std::vector(order.begin(), order.begin() + 3) == std::vector<uint32_t>{2, 1, 0});
    }
  }
}

TEST_CASE("from 1,048,576 splats on, a pair 1 mm apart is in order as far as 64 m, and a closer pair keeps its order") {
  std::vector<Point> points{{0, 0, -63}, {0, 0, -63.001F}, {0, 0, -40.0002F}, {0, 0, -40.0009F}, {0, 0, -128}};
  points.resize((1 << 20) - 1, {0, 0, -1});
  const auto farthest = [&] {
    const std::vector<uint32_t> order = sorted(points);
    return std::vector(order.begin(), order.begin() + 5);
  };
  CHECK(farthest() == std::vector<uint32_t>{4, 1, 0, 3, 2});
  points.push_back(points.back());
  CHECK(farthest() == std::vector<uint32_t>{4, 1, 0, 2, 3});
}

TEST_CASE("splats behind the camera are in order too, and equal depths keep theirs") {
  CHECK(sorted({{0, 0, 2}, {0, 0, -1}, {5, 0, -1}, {0, 0, 1}, {0, 0, -3}}) == std::vector<uint32_t>{4, 1, 2, 3, 0});
}

TEST_CASE("centres that are not finite lose no splat, and leave the others in order") {
  const std::vector<Point> points{{0, 0, -1},       {0, 0, -5},        {0, 0, -3},   {0, 0, NAN},
                                  {0, 0, INFINITY}, {0, 0, -INFINITY}, {3e38F, 0, 1}};
  for (const bool radial : {false, true}) {
    CAPTURE(radial);
    std::vector<uint32_t> order = sorted(points, radial);
    CHECK(std::ranges::is_permutation(order, std::array<uint32_t, 7>{0, 1, 2, 3, 4, 5, 6}));
    std::erase_if(order, [](uint32_t index) { return index > 2; });
    CHECK(order == std::vector<uint32_t>{1, 2, 0});
  }
}

TEST_CASE("runs of one source interleave by their own transforms, and give their own entries") {
  const Centres centres = centresOf({{0, 0, -1}, {0, 0, -3}, {0, 0, -5}, {0, 0, -900}});
  ViewTransform farther = kAtOrigin;
  farther[11] = -1;
  CHECK(sorted(centres, {{0, 0, 3, 10, 0}, {0, 1, 2, 0x80000020, 1}}, {kAtOrigin, farther}) ==
        std::vector<uint32_t>{0x80000021, 12, 0x80000020, 11, 10});
  CHECK(sorted(centres, {}, {}).empty());
}

TEST_CASE("tight centres decode as their layout says") {
  Centres centres;
  REQUIRE(centres.allocate(2));
  REQUIRE(centres.set(0, std::array<uint32_t, 8>{0x00030000, 0x65c04000, 0, 0, 0x0017d033, 0x980fcea4, 0, 0}, true));
  const Point exact{1.5F, -2.25F, 0.125F};
  const Point rounded{500.05F, 0.001F, -12.34F};
  for (size_t axis = 0; axis < 3; axis++) {
    CHECK(centres.axis(axis)[0] == exact[axis]);
    CHECK(std::abs(centres.axis(axis)[1] - rounded[axis]) < 0.001F);
  }
}

TEST_CASE("a run or a part outside its source is refused") {
  Centres centres = centresOf({{0, 0, -1}, {0, 0, -2}});
  DepthSorter sorter;
  for (const SortRun run : {SortRun{0, 1, 2, 0, 0}, {0, UINT32_MAX, 2, 0, 0}, {1, 0, 1, 0, 0}, {0, 0, 1, 0, 1}}) {
    CHECK(!sorter.sort({&centres, 1}, {&run, 1}, {&kAtOrigin, 1}, false));
  }
  CHECK(!centres.set(2, std::array<uint32_t, 4>{}, false));
}
