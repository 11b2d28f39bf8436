#include <numeric>

#include "catch.hpp"
#include "edit/batch.hpp"
#include "edit/stages.hpp"
#include "formats/glb/writer.hpp"
#include "formats/ksplat/writer.hpp"
#include "formats/ply/compressed_writer.hpp"
#include "formats/ply/extra_columns.hpp"
#include "formats/ply/plain_writer.hpp"
#include "formats/sog/writer.hpp"
#include "formats/splat/writer.hpp"
#include "formats/spz/writer.hpp"
#include "spatial/spatial_order.hpp"
#include "spatial/split.hpp"
#include "write/bisect.hpp"
#include "write/centre_index.hpp"

namespace splatpack {
namespace {

/// `count` splats with every number between 0 and 1, as a batch and as the planes that it was made from.
struct RandomBatch {
  RandomBatch(int degree, size_t count, std::mt19937& random) {
    REQUIRE(batch.open(degree, 1));
    REQUIRE(planes.allocate(Layout::kFloats, degree));
    for (size_t plane = 0; plane < kMaxPlanes; ++plane) {
      for (size_t at = 0; at < count * planes.stride(plane); at += sizeof(float)) {
        store(planes.at(0)[plane] + at, static_cast<float>(random() % 10000 + 1) / 10000);
      }
    }
    batch.takePlanes(planes, count, degree, degree);
    Drift rounding;
    batch.finish(rounding);
  }

  float value(size_t splat, size_t plane) { return load<float>(planes.at(splat)[plane]); }

  Batch batch;
  PlaneWindow planes;
};

std::unique_ptr<RandomBatch> randomBatch(int degree, size_t count, std::mt19937& random) {
  return std::make_unique<RandomBatch>(degree, count, random);
}

SplatStore randomStore(int degree, size_t count, const SplatStore::FormatLimits& limits) {
  std::mt19937 random(1);
  SplatStore held(degree, limits);
  Clamps clamps;
  while (held.count() < count) {
    const auto made = randomBatch(degree, std::min<size_t>(2001, count - held.count()), random);
    for (const Block& block : made->batch.blocks()) REQUIRE(held.add(block, clamps));
  }
  return held;
}

/// The steps that palette.hpp lists, with one round.
void makePalette(Palette& palette, size_t count, size_t entries) {
  Buffer<uint32_t> labels;
  CentreIndex index;
  REQUIRE(bisect(palette.sample(), palette.sampleWeights(), {entries}, labels, palette.centres()));
  std::ranges::copy(labels.span(), palette.sampleLabels().begin());
  REQUIRE(index.build(palette.centres()));
  REQUIRE(index.improve(palette.sample(), 0, palette.sampleLabels()));
  REQUIRE(palette.moveCentres());
  REQUIRE(palette.startLabels());
  Vectors all;
  REQUIRE(all.allocate(count, palette.sample().width()));
  palette.quantize(0, count, all.row(0));
  REQUIRE(index.build(palette.centres()));
  REQUIRE(index.improve(all, 0, palette.labels()));
  REQUIRE(palette.dropUnused());
  palette.average(0, count);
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
    splitLongestSide(std::span(points), 300);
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
  const SplatStore held = randomStore(1, 70001, sog::ImageWriter::storeLimits(2));
  std::vector<uint32_t> ids(held.count());
  std::iota(ids.begin(), ids.end(), 0);
  Palette palette;
  REQUIRE(palette.open({held.count(), 1, held.shPeak(), [&](uint32_t id) { return held.shRow(id); }}, 64));
  makePalette(palette, ids.size(), 64);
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
  const auto made = randomBatch(4, PlaneWindow::kCapacity, random);
  Encoder encoder;
  REQUIRE(encoder.open(made->batch));
  Bounds bounds;
  spz::writeBatch(encoder, 8, 8, bounds);
  for (const size_t splat : {size_t{0}, PlaneWindow::kCapacity - 1}) {
    const auto value = [&](size_t plane) { return made->value(splat, plane); };
    const auto is_near = [&](size_t array, size_t stride, float code) {
      return std::fabs(static_cast<float>(spz::arrayIn(encoder, array)[splat * stride]) - code) <= 1;
    };
    CHECK(load<float>(spz::arrayIn(encoder, 0) + 16 * splat) == value(kPositionsPlane));
    CHECK(is_near(1, 1, 255 * value(kOpacitiesPlane)));
    CHECK(is_near(2, 3, 255 * (0.15F * (value(kColorsPlane) - 0.5F) / kShC0 + 0.5F)));
    CHECK(is_near(3, 3, 16 * (std::log(value(kScalesPlane)) + 10)));
    CHECK(is_near(5, shValues(4), 128 * value(kShPlane) + 128));
  }
}

TEST_CASE("Writers stay within the memory that they ask for") {
  std::mt19937 random(4);
  for (const size_t count : {1, 5, 256}) {
    Clamps clamps;
    Drift drift;
    const auto made = randomBatch(2, count, random);
    ply::RowWriter rows(true);
    rows.addColumn(ply::Type::kU8);
    // Sized exactly, so that the sanitizers see any overrun.
    const auto buffer = [&](size_t stride, size_t spill) { return std::vector<uint8_t>(count * stride + spill); };
    for (const EditBlock& block : made->batch.blocks()) {
      CHECK(rows.write(block, clamps, buffer(169, 3 * 169).data()) == count * 169);
      CHECK(glb::writeRows(block, false, clamps, buffer(156, 3 * 156).data()) == count * 156);
      CHECK(ksplat::writeRows(block, clamps, buffer(140, 3 * 140).data()) == count * 140);
      CHECK(dot_splat::writeRows(block, clamps, buffer(32, 3 * 32).data()) == count * 32);
    }
    CHECK(clamps.counts == std::array<uint64_t, Clamps::kAttributeCount>{});

    const SplatStore bytes = randomStore(2, count, ply::kCompressedLimits);
    ply::CompressedWriter compressed;
    REQUIRE(compressed.open(bytes));
    CHECK(compressed.write(ply::CompressedWriter::kChunks, 0, count, drift, buffer(0, 72).data()) == 72);
    CHECK(compressed.write(ply::CompressedWriter::kVertices, 0, count, drift, buffer(16, 0).data()) == count * 16);
    CHECK(compressed.write(ply::CompressedWriter::kSh, 0, count, drift, buffer(24, 16).data()) == count * 24);

    const SplatStore halves = randomStore(2, count, ksplat::kBucketLimits);
    ksplat::BucketWriter buckets;
    REQUIRE(buckets.open(halves, 2));
    CHECK(buckets.write(0, count, drift, buffer(48, 3 * 48).data()) == count * 48);

    sog::ImageWriter images;
    REQUIRE(images.open(halves, 3));
    images.analyze(0, count);
    images.fit();
    std::iota(images.order().begin(), images.order().end(), 0);
    REQUIRE(images.openPalette(100, true));
    makePalette(images.palette(), count, 100);
    REQUIRE(images.fitPalette());
    const size_t stride = count + 3;
    images.drawSplats(0, count, stride, drift,
                      std::vector<uint32_t>(sog::ImageWriter::kSplatImageCount * stride).data());
    images.drawLabels(0, count, std::vector<uint32_t>(count).data());
    images.drawCentroids(0, images.palette().size(), std::vector<uint32_t>(8 * images.palette().size()).data());
    CHECK(drift.count == 3.0 * static_cast<double>(count));
  }
}

TEST_CASE("Groups that lie far apart share one chunk at most, whatever their sizes") {
  std::mt19937 random(6);
  const auto between = [&](float half) { return (static_cast<float>(random() % 2001) / 1000 - 1) * half; };
  for (const auto& [inner, outer] : {std::pair{1024U, 700U}, {1000U, 1U}, {700U, 3000U}, {513U, 255U}}) {
    std::vector<Point> points(inner + outer);
    for (uint32_t id = 0; id < points.size(); ++id) {
      const float half = id < inner ? 0.2F : 100;
      points[id] = {{between(half), id < inner ? between(half) : half, between(half)}, id};
    }
    std::ranges::shuffle(points, random);
    orderInChunks(points, kBlockSplats);
    std::vector<uint32_t> ids(points.size());
    std::ranges::transform(points, ids.begin(), &Point::id);
    CHECK(isPermutation(ids));
    size_t shared = 0;
    for (size_t first = 0; first < ids.size(); first += kBlockSplats) {
      const auto [min_value, max_value] =
          std::ranges::minmax(std::span(ids).subspan(first, std::min(kBlockSplats, ids.size() - first)));
      shared += min_value < inner && max_value >= inner ? 1 : 0;
    }
    CHECK(shared == (inner % kBlockSplats == 0 ? 0 : 1));
  }
}

TEST_CASE("A batch that is thinned has the splats that were kept") {
  std::mt19937 random(7);
  const auto made = randomBatch(1, 700, random);
  for (EditBlock& block : made->batch.blocks()) std::copy_n(block.opacity.values, block.count, block.extra.data());
  for (const stages::Stage& stage :
       {stages::skip(3), stages::range(stages::Measure::kExtra, 0, 0.5, 1, stages::Keep::kPassing)}) {
    for (EditBlock& block : made->batch.blocks()) stage(block);
  }

  const auto value = [&](size_t splat, size_t plane) { return made->value(splat, plane); };
  size_t source = 3;
  for (const EditBlock& block : made->batch.blocks()) {
    for (size_t i = 0; i < block.count; ++i, ++source) {
      while (value(source, kOpacitiesPlane) < 0.5F) ++source;
      REQUIRE(block.position[0][i] == value(source, kPositionsPlane));
      REQUIRE(load<float>(block.shRow(i)) == value(source, kShPlane));
      REQUIRE(block.extraRow(i)[0] == value(source, kOpacitiesPlane));
    }
  }
  CHECK(source > 690);
}

TEST_CASE("Extra columns and doubles are found in an ASCII PLY that arrives a byte at a time") {
  ply::ExtraColumnReader reader;
  InputInfo info;
  const std::string_view header =
      "ply\nformat ascii 1.0\nelement camera 1\nproperty list uchar int at\nelement vertex 2\nproperty double x\n"
      "property double y\nproperty double z\nproperty short id\nend_header\n";
  REQUIRE(reader.open(header, *ply::parseHeader(header), info));
  REQUIRE(info.columns.size() == 1);
  reader.carry(info.columns);
  for (const char letter : std::string_view("2 8 9\n4000000.125 0 0 -7\n1 2 3 12")) {
    *reader.appendInput(1) = static_cast<uint8_t>(letter);
    reader.read(false);
  }
  reader.read(true);
  std::mt19937 random(8);
  const auto made = randomBatch(0, 2, random);
  EditBlock& block = made->batch.blocks()[0];
  block.position[0][0] = 4000000;
  REQUIRE(reader.fill(made->batch));
  CHECK(block.exact_position[0][0] == 4000000.125);
  CHECK(block.extraRow(0)[0] == -7);
  CHECK(block.extraRow(1)[0] == 12);
  CHECK_FALSE(reader.fill(made->batch));
}

}  // namespace splatpack
