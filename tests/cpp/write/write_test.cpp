#include <numeric>

#include "catch.hpp"
#include "edit/editor.hpp"
#include "formats/glb/writer.hpp"
#include "formats/ksplat/writer.hpp"
#include "formats/ply/compressed_writer.hpp"
#include "formats/ply/plain_writer.hpp"
#include "formats/sog/tree_writer.hpp"
#include "formats/sog/writer.hpp"
#include "formats/splat/writer.hpp"
#include "formats/spz/writer.hpp"

namespace splatpack {
namespace {

/// An editor whose output holds `count` splats with every number between 0 and 1.
void fillRandomly(Editor& editor, int degree, size_t count, std::mt19937& random) {
  REQUIRE(editor.open(degree));
  for (size_t plane = 0; plane < kMaxPlanes; ++plane) {
    for (size_t at = 0; at < count * editor.output().stride(plane); at += sizeof(float)) {
      store(editor.output().at(0)[plane] + at, static_cast<float>(random() % 10000 + 1) / 10000);
    }
  }
}

SplatStore randomStore(int degree, size_t count, const SplatStore::Form& form) {
  std::mt19937 random(1);
  SplatStore held(degree, form);
  Editor editor;
  Clamps clamps;
  while (held.count() < count) {
    const size_t batch = std::min<size_t>(2001, count - held.count());
    fillRandomly(editor, degree, batch, random);
    editor.readBlocks(batch, [&](const Block& block) { REQUIRE(held.add(block, clamps)); });
  }
  return held;
}

bool isPermutation(std::span<const uint32_t> ids) {
  std::vector<uint32_t> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end() && sorted.back() == ids.size() - 1;
}

}  // namespace

TEST_CASE("A split puts the lowest points first, however many are equal") {
  std::mt19937 random(2);
  for (const uint32_t distinct : {1U, 2U, 7U, 100000U}) {
    std::vector<Point> points(1001);
    for (uint32_t i = 0; i < points.size(); ++i) points[i] = {{0, static_cast<float>(random() % distinct), 0}, i};
    splitLongestSide(points, 300);
    const auto height = [](const Point& point) { return point.at[1]; };
    CHECK(height(std::ranges::max(std::span(points).first(300), {}, height)) <=
          height(std::ranges::min(std::span(points).subspan(300), {}, height)));
    orderSpatially(points, 1);
    std::vector<uint32_t> ids(points.size());
    std::ranges::transform(points, ids.begin(), &Point::id);
    CHECK(isPermutation(ids));
    CHECK(std::ranges::is_sorted(points, {}, height));
  }
}

TEST_CASE("A codebook keeps 256 values exactly, and an outlier costs the rest nothing") {
  const auto worst_error = [](const std::vector<float>& numbers) {
    Codebook codebook;
    REQUIRE(codebook.open());
    codebook.add(numbers);
    codebook.fit();
    CHECK(std::ranges::is_sorted(codebook.values()));
    float worst = 0;
    for (const float number : numbers) {
      worst = std::max(worst, std::fabs(codebook.values()[codebook.codes(number).lane<0>()] - number));
    }
    return worst;
  };
  std::vector<float> numbers(5001);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(i % 256) * 0.037F - 4;
  CHECK(worst_error(numbers) == 0);
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<float>(i) / 5000;
  numbers[0] = 60000;
  // Even steps would give 1/510.
  CHECK(worst_error(numbers) < 1.0F / 300);
}

TEST_CASE("The centre index comes near to a search of every centre") {
  std::mt19937 random(3);
  Vectors centres;
  Vectors points;
  REQUIRE(centres.allocate(1000, 9));
  REQUIRE(points.allocate(200, 9));
  for (Vectors* vectors : {&centres, &points}) {
    for (size_t i = 0; i < 9 * vectors->count(); ++i) {
      vectors->row(i / 9)[i % 9] = static_cast<int16_t>(static_cast<int>(random() % 8191) - 4095);
    }
  }
  CentreIndex index;
  std::vector<uint32_t> labels(points.count(), kNoLabel);
  REQUIRE(index.build(centres));
  REQUIRE(index.improve(points, 0, labels));
  double found = 0;
  double best = 0;
  for (size_t i = 0; i < points.count(); ++i) {
    std::vector<double> squares(centres.count());
    for (size_t j = 0; j < centres.count(); ++j) {
      for (size_t k = 0; k < 9; ++k) squares[j] += std::pow(points.row(i)[k] - centres.row(j)[k], 2);
    }
    found += squares[labels[i]];
    best += std::ranges::min(squares);
  }
  CHECK(found <= 1.05 * best);
}

TEST_CASE("A palette of a scene larger than its sample labels every splat with a near entry") {
  const SplatStore held = randomStore(1, 70001, sog::ImageWriter::storeForm(2));
  std::vector<uint32_t> ids(held.count());
  std::iota(ids.begin(), ids.end(), 0);
  Palette palette;
  REQUIRE(palette.open(held, ids, 64));
  while (*palette.step()) {
  }
  REQUIRE(palette.size() == 64);
  double squares = 0;
  for (const uint32_t id : ids) {
    const float offset = fromHalf(loadShorts(held.shRow(id))).lane<0>() - palette.entry(palette.labels()[id])[0];
    squares += offset * offset;
  }
  // One entry would leave 1/12, and a grid of 64 cells over six of the nine dimensions 1/24 on average.
  CHECK(squares / static_cast<double>(ids.size()) < 1.0 / 18);
}

TEST_CASE("Each of SPZ's arrays keeps to its own part of a full window") {
  std::mt19937 random(5);
  Workbench bench;
  REQUIRE(bench.open(4));
  fillRandomly(bench.editor(), 4, PlaneWindow::kCapacity, random);
  PlaneWindow& planes = bench.editor().output();
  spz::writeBatch(bench, PlaneWindow::kCapacity, 8, 8);
  for (const size_t splat : {size_t{0}, PlaneWindow::kCapacity - 1}) {
    const auto value = [&](size_t plane) { return load<float>(planes.at(splat)[plane]); };
    const auto is_near = [&](size_t array, size_t stride, float code) {
      return std::fabs(static_cast<float>(spz::arrayIn(bench, array)[splat * stride]) - code) <= 1;
    };
    CHECK(load<float>(spz::arrayIn(bench, 0) + 12 * splat) == value(kPositionsPlane));
    CHECK(is_near(1, 1, 255 * value(kOpacitiesPlane)));
    CHECK(is_near(2, 3, 255 * (0.15F * (value(kColorsPlane) - 0.5F) / kShC0 + 0.5F)));
    CHECK(is_near(3, 3, 16 * (std::log(value(kScalesPlane)) + 10)));
    CHECK(is_near(5, shValues(4), 128 * value(kShPlane) + 128));
  }
}

TEST_CASE("Writers stay within the room that they ask for") {
  std::mt19937 random(4);
  for (const size_t count : {1, 5, 256}) {
    Editor editor;
    Clamps clamps;
    fillRandomly(editor, 2, count, random);
    // Sized exactly, so that the sanitizers see any overrun.
    const auto room = [&](size_t stride, size_t spill) { return std::vector<uint8_t>(count * stride + spill); };
    editor.readBlocks(count, [&](const Block& block) {
      CHECK(ply::writeRows(block, true, clamps, room(168, 3 * 168).data()) == count * 168);
      CHECK(glb::writeRows(block, false, clamps, room(156, 3 * 156).data()) == count * 156);
      CHECK(ksplat::writeRows(block, clamps, room(140, 3 * 140).data()) == count * 140);
      CHECK(dot_splat::writeRows(block, clamps, room(32, 3 * 32).data()) == count * 32);
    });
    CHECK(clamps.counts == std::array<uint64_t, Clamps::kAttributeCount>{});

    const SplatStore bytes = randomStore(2, count, ply::kCompressedForm);
    ply::CompressedWriter compressed;
    REQUIRE(compressed.open(bytes));
    CHECK(compressed.write(ply::CompressedWriter::kChunks, 0, count, room(0, 72).data()) == 72);
    CHECK(compressed.write(ply::CompressedWriter::kVertices, 0, count, room(16, 0).data()) == count * 16);
    CHECK(compressed.write(ply::CompressedWriter::kSh, 0, count, room(24, 16).data()) == count * 24);

    const SplatStore halves = randomStore(2, count, ksplat::kBucketForm);
    ksplat::BucketWriter buckets;
    REQUIRE(buckets.open(halves, 2));
    CHECK(buckets.write(0, count, room(48, 3 * 48).data()) == count * 48);

    sog::TreeWriter tree;
    sog::ImageWriter images;
    for (const size_t end : {count / 2, count}) tree.endLevel(static_cast<uint32_t>(end));
    REQUIRE(tree.open(halves, 2));
    CHECK(isPermutation(tree.ids()));
    REQUIRE(images.open(halves, tree.ids(), 3, 100));
    while (!images.isReady()) REQUIRE(images.step());
    for (int image = 0; image <= sog::ImageWriter::kLabels; ++image) {
      CHECK(images.draw(static_cast<sog::ImageWriter::Image>(image)));
    }
  }
}

}  // namespace splatpack
