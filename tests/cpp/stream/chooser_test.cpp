#include "lod/chooser.hpp"

#include <numbers>
#include <random>
#include <vector>

#include "catch.hpp"

using namespace splatpack;
using namespace splatpack::lod;

namespace {

/// Unit cubes along +X. Each level of each leaf has a file of its own, numbered as its place in the index.
struct Row {
  uint32_t levels;
  std::vector<float> bounds;
  std::vector<int32_t> files;
  std::vector<uint32_t> offsets;
  std::vector<uint32_t> counts;

  void add(const std::vector<uint32_t>& level_counts) {
    const auto x = static_cast<float>(leaves());
    bounds.insert(bounds.end(), {x, 0, 0, x + 1, 1, 1});
    for (const uint32_t count : level_counts) {
      files.push_back(count > 0 ? static_cast<int32_t>(files.size()) : -1);
      offsets.push_back(0);
      counts.push_back(count);
    }
  }
  size_t leaves() const { return bounds.size() / 6; }

  /// A leaf at a time.
  void addTo(Chooser& chooser, uint16_t id) const {
    REQUIRE(chooser.addTree(id, {static_cast<uint32_t>(leaves()), levels, static_cast<uint32_t>(files.size())}));
    for (size_t leaf = 0; leaf < leaves(); ++leaf) {
      const auto part = [&](const auto& values, size_t each) { return std::span(values).subspan(leaf * each, each); };
      chooser.tree(id).setLeaves(leaf,
                                 {part(bounds, 6), part(files, levels), part(offsets, levels), part(counts, levels)});
    }
  }

  /// Each leaf's level on display, or -1.
  std::vector<int> shown(const Tree& tree) const {
    std::vector<int> result(leaves(), -1);
    for (const SplatRun& run : tree.runs()) result[run.file / levels] = static_cast<int>(run.level);
    return result;
  }
};

Row rowOf(uint32_t levels) { return {levels, {}, {}, {}, {}}; }

/// At `x` on the row's axis. It sees all that reaches beyond itself along +X.
Eye eyeAt(float x) {
  Eye eye{{}, {x, 0.5F, 0.5F}, {1, 1, 1}, 1, 1e-30F, 1000, 1e6F, 1, {}};
  eye.planes.fill({1, 0, 0, -x});
  return eye;
}

}  // namespace

TEST_CASE("a leaf's rank follows the logarithm of size on screen") {
  Boxes boxes{};
  boxes.centre[0] = {10, 100, -1000, 0};
  boxes.centre[1].fill(0.5F);
  boxes.centre[2].fill(0.5F);
  boxes.diagonal.fill(2);
  const Eye eye = eyeAt(0);
  std::array<LeafMetrics, 4> metrics{};
  measure({&boxes, 1}, {&eye, 1}, metrics);
  const auto pixels = [](int rank) { return std::exp2(static_cast<double>(rank - kRankOfOnePixel) / kRanksPerOctave); };
  CHECK(std::abs(pixels(metrics[0].rank) / 200 - 1) < 0.1);
  CHECK(std::abs(pixels(metrics[1].rank) / 20 - 1) < 0.1);
  CHECK((metrics[0].visible && metrics[1].visible && !metrics[2].visible));
  CHECK(pixels(metrics[2].rank) < 0.001);
  // The eye is inside the fourth.
  CHECK(std::abs(pixels(metrics[3].rank) / 8000 - 1) < 0.1);
}

TEST_CASE("runs that touch in a file are drawn as one, up to a size") {
  Row row = rowOf(1);
  for (uint32_t i = 0; i < 6; ++i) {
    row.add({5000});
    row.files[i] = 0;
    row.offsets[i] = 5000 * i;
  }
  Chooser chooser;
  row.addTo(chooser, 0);
  Tree& tree = chooser.tree(0);
  tree.fileStates()[0] = FileState::kReady;
  tree.setCameras({}, Tree::kAnyLevel);
  chooser.choose(30000);
  REQUIRE(tree.runs().size() == 2);
  CHECK((tree.runs()[0].count == 20000 && tree.runs()[1].offset == 20000 && tree.runs()[1].count == 10000));
  CHECK(tree.runsChanged());
  chooser.choose(30000);
  CHECK_FALSE(tree.runsChanged());
}

TEST_CASE("a leaf whose coarsest file is broken gets a finer one") {
  Row row = rowOf(2);
  row.add({400, 100});
  Chooser chooser;
  row.addTo(chooser, 0);
  Tree& tree = chooser.tree(0);
  const Eye eye = eyeAt(-1);
  tree.setCameras({&eye, 1}, Tree::kAnyLevel);
  tree.fileStates()[1] = FileState::kFailing;
  chooser.choose(1000);
  CHECK(tree.fileUses()[0].need == 0);
  tree.fileStates()[1] = FileState::kBroken;
  chooser.choose(1000);
  CHECK((tree.fileUses()[0].need > 0 && tree.fileUses()[1].need > 0));
  tree.fileStates()[0] = FileState::kReady;
  chooser.choose(1000);
  CHECK(row.shown(tree) == std::vector{0});
}

TEST_CASE("the largest boxes and counts, and no leaves at all, are chosen from safely") {
  Row row = rowOf(2);
  row.add({UINT32_MAX, UINT32_MAX - 1});
  row.add({UINT32_MAX, 1});
  row.add({0, 0});
  std::fill_n(row.bounds.begin(), 3, -3e38F);
  std::fill_n(row.bounds.begin() + 3, 3, 3e38F);
  Chooser chooser;
  row.addTo(chooser, 0);
  rowOf(1).addTo(chooser, 3);
  Tree& tree = chooser.tree(0);
  std::ranges::fill(tree.fileStates(), FileState::kReady);
  const Eye eye = eyeAt(0);
  tree.setCameras({&eye, 1}, 0);
  chooser.choose(UINT32_MAX);
  CHECK(row.shown(tree) == std::vector{1, 1, -1});
  chooser.choose(uint64_t{UINT32_MAX} * 2);
  CHECK(row.shown(tree) == std::vector{0, 0, -1});
}

TEST_CASE("whatever arrives or is evicted, the budget holds, no visible leaf empties, and the choice comes to rest") {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  Row row = rowOf(4);
  // Counts need not fall with the level, and the middle levels may be missing.
  const auto count = [&](uint32_t max_count) { return static_cast<uint32_t>(1 + random() % max_count); };
  for (int i = 0; i < 41; ++i) row.add({count(4000), count(2) == 1 ? count(1000) : 0, count(300) - 1, count(100)});
  Chooser chooser;
  row.addTo(chooser, 0);
  Tree& tree = chooser.tree(0);
  const auto exchange_files = [&](uint32_t one_in) {
    int arrived = 0;
    for (size_t file = 0; file < row.files.size(); ++file) {
      const FileUse use = tree.fileUses()[file];
      FileState& state = tree.fileStates()[file];
      if (use.need == 0 && use.held == 0 && random() % 2 == 0) state = FileState::kAbsent;
      if (use.need == 0 || state == FileState::kReady) continue;
      state = random() % one_in == 0 ? FileState::kReady : FileState::kFailing;
      ++arrived;
    }
    return arrived;
  };

  std::vector<int> before(row.leaves(), -1);
  int over_budget = 0;
  int holes = 0;
  int unready = 0;
  int finest = 0;
  for (int round = 0; round < 2000; ++round) {
    const int x = (round / 4 * 7) % 45;
    const Eye eye = eyeAt(static_cast<float>(x) - 0.5F);
    const uint64_t budget = round % 50 == 0 ? 0 : 5000 + round % 7 * 3000;
    tree.setCameras({&eye, 1}, Tree::kAnyLevel);
    chooser.choose(budget);
    const std::vector<int> now = row.shown(tree);
    uint64_t floor = 0;
    uint64_t splats = 0;
    for (size_t leaf = std::max(x - 1, 0); leaf < row.leaves(); ++leaf) {
      floor += row.counts[leaf * 4 + 3];
      holes += now[leaf] < 0 && before[leaf] >= 0;
      finest += now[leaf] == 0;
    }
    for (const SplatRun& run : tree.runs()) {
      splats += run.count;
      unready += tree.fileStates()[run.file] != FileState::kReady;
    }
    over_budget += splats > std::max(budget, floor);
    before = now;
    exchange_files(2);
  }
  CHECK(over_budget == 0);
  CHECK(holes == 0);
  CHECK(unready == 0);
  CHECK(finest > 100);

  for (int round = 0; round < 5; ++round) {
    exchange_files(1);
    chooser.choose(20000);
  }
  CHECK(exchange_files(1) == 0);
  CHECK_FALSE(tree.runsChanged());
}

namespace {

/// Gives a leaf of the row a wall across the middle of its cube, of 16 by 16 flat splats.
void addWall(Occupancy& occupancy, uint32_t leaf, float opacity, float scale = 0.05F) {
  constexpr int kSide = 16;
  Block block{};
  block.count = size_t{kSide} * kSide;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    block.position[0][i] = static_cast<float>(leaf) + 0.5F;
    block.position[1][i] = (static_cast<float>(i % kSide) + 0.5F) / kSide;
    block.position[2][i] = (static_cast<float>(row) + 0.5F) / kSide;
    block.rotation[3][i] = 1;
    block.log_scale[0][i] = -kInfinity;
    block.log_scale[1][i] = block.log_scale[2][i] = std::log(scale);
    block.opacity[i] = opacity;
  }
  REQUIRE(occupancy.begin(leaf, block.count));
  occupancy.add(block);
  occupancy.finish();
}

/// The weights of two walls, one behind the other, for a square picture that the far one fills.
std::array<float, 4> weightsBehind(float opacity, float scale = 0.05F) {
  Occupancy occupancy;
  Visibility visibility;
  REQUIRE(occupancy.allocate(2));
  REQUIRE(visibility.allocate(2));
  addWall(occupancy, 0, opacity, scale);
  addWall(occupancy, 1, 1);
  Eye eye = eyeAt(-2);
  constexpr float kSlope = 0.125F;
  eye.focal = 500 / kSlope;
  eye.bundle.to_clip = {{{0, 1 / kSlope, 0, -0.5F / kSlope}, {0, 0, 1 / kSlope, -0.5F / kSlope}, {1, 0, 0, 2}}};
  eye.bundle.origin[0] = eye.position;
  eye.bundle.direction = {{{1, 0, 0}, {0, kSlope, 0}, {0, 0, kSlope}}};
  std::array<float, 4> weights{};
  visibility.correct(occupancy, {&eye, 1}, weights);
  return weights;
}

}  // namespace

TEST_CASE("a leaf weighs as much as the light that reaches it") {
  // A million pixels see a wall of side 1, at 3.5 units, with a focal length of 4,000.
  constexpr float kUnhidden = 1e6F * 4000 / 3.5F;
  CHECK(std::abs(weightsBehind(0)[1] / kUnhidden - 1) < 0.2F);
  // Each square unit of the near wall has 256 discs, each of an area of 2π · 0.05².
  const float depth = 256 * 2 * std::numbers::pi_v<float> * 0.05F * 0.05F;
  // A ray samples cells at steps of half their size or more, so it may count a thin wall by half too much or too
  // little.
  const float found = -std::log(weightsBehind(0.25F)[1] / weightsBehind(0)[1]);
  CHECK(std::abs(found / (0.25F * depth) - 1) < 0.5F);
  CHECK(weightsBehind(1)[1] / kUnhidden < 0.1F);
}

TEST_CASE("splats of any size give finite weights") {
  for (const float scale : {1e-30F, 1e-6F, 8e3F, 1e30F}) {
    for (const float weight : weightsBehind(1, scale)) CHECK(std::isfinite(weight));
  }
}

TEST_CASE("a file is selected for the error that it removes for its size, within the limit on held splats") {
  std::array<File, 3> files{};
  files[0].splats = files[1].splats = 1000;
  files[2].splats = 1'000'000;
  FileSelector selector;
  REQUIRE(selector.reserve(3, 3));
  const auto allowed_within = [&](float held) {
    for (size_t i = 0; const float error : {5e4F, 9e4F, 1e5F}) {
      selector.addLeaf({error, 100});
      selector.addOffer(files[i++], {0, 200});
    }
    selector.select({.drawn = 600, .held = held, .splat_price = 10});
    return std::array{files[0].allowed, files[1].allowed, files[2].allowed};
  };
  CHECK(allowed_within(1e9F) == std::array{true, true, false});
  CHECK(allowed_within(1500) == std::array{false, true, false});
}
