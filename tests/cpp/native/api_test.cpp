// Tests of what only the C++ API does. tests/package/native-tool.test.js compares its results with those of the WASM
// build.
#include <fstream>

#include "catch.hpp"
#include "native/scratch_file.hpp"
#include "splatpack/splatpack.hpp"

namespace splatpack {
namespace {

namespace fs = std::filesystem;

struct TemporaryFolder {
  TemporaryFolder() { fs::create_directory(path); }
  ~TemporaryFolder() { fs::remove_all(path); }

  fs::path path = fs::temp_directory_path() / uniqueName();
};

/// Red, round splats along the X axis, one unit apart.
Gaussians rowOfSplats(size_t count) {
  Gaussians row{.count = count};
  for (size_t i = 0; i < count; ++i) {
    row.positions.insert(row.positions.end(), {static_cast<float>(i), 0, 0});
    row.rotations.insert(row.rotations.end(), {0, 0, 0, 1});
    row.scales.insert(row.scales.end(), 3, 0.5F);
    row.colors.insert(row.colors.end(), {1, 0, 0});
    row.opacities.push_back(0.9F);
  }
  return row;
}

}  // namespace

TEST_CASE("Steps are made in the order that they are given") {
  const Gaussians row = rowOfSplats(10);
  const Step shift = step::Transform{.translate = {7, 0, 0}};
  const Step crop = step::Crop{{-0.5, -1, -1}, {8.5, 1, 1}};
  CHECK(read({row}, {.steps = {shift, crop}})->positions == std::vector<float>{7, 0, 0, 8, 0, 0});
  CHECK(read({row}, {.steps = {crop, shift}})->count == 9);
  CHECK(simplify(row, {.count = 4}, {.steps = {crop}})->count == 4);
}

TEST_CASE("A conversion reports its progress, and replaces a file only when it may") {
  const TemporaryFolder folder;
  const Gaussians row = rowOfSplats(5000);
  const fs::path file = folder.path / "row.glb";
  std::vector<double> fractions;
  ConvertOptions options;
  options.job.on_progress = [&](double fraction) { fractions.push_back(fraction); };
  const Expected<Written> written = convert({row}, file, options);
  REQUIRE(written);
  CHECK(written->bytes == fs::file_size(file));
  CHECK((fractions.size() > 2 && std::ranges::is_sorted(fractions) && fractions.back() == 1));
  CHECK(read({file}, {.axes = "RUB"})->positions == row.positions);

  const Gaussians other = rowOfSplats(1);
  CHECK_FALSE(convert({other}, file));
  CHECK_FALSE(convert({file}, file, {.overwrite = true}));
  CHECK(read({file})->count == 5000);
  CHECK(convert({other}, file, {.overwrite = true}));
  CHECK(read({file})->count == 1);
}

TEST_CASE("A job that is cancelled or fails leaves no file") {
  const TemporaryFolder folder;
  const Gaussians row = rowOfSplats(7000);
  std::atomic<bool> cancel = false;
  for (const unsigned threads : {1U, 3U}) {
    cancel = false;
    ConvertOptions options{.job = {.threads = threads, .cancel = &cancel}};
    options.job.on_progress = [&](double fraction) { cancel = fraction > 0.8; };
    CHECK(buildLevels({row}, folder.path / "a" / "b", {}, options).error().code == "cancelled");
    CHECK(fs::is_empty(folder.path));
  }
  const fs::path cut = folder.path / "cut.ply";
  REQUIRE(convert({row}, cut));
  fs::resize_file(cut, fs::file_size(cut) - 9);
  const Error error = convert({row, cut}, folder.path / "both.splat").error();
  CHECK((error.code == "truncated" && error.file == cut.string()));
  CHECK_FALSE(fs::exists(folder.path / "both.splat"));
}

TEST_CASE("Options and arrays are checked before any work") {
  Gaussians row = rowOfSplats(3);
  CHECK(simplify(row, {.ratio = 2}).error().code == "invalid-option");
  CHECK(convert({"absent.ply"}, "out.spz", {.write = {.sh_bits = 9}}).error().option == "shBits");
  CHECK(convert({row}, "out.txt").error().option == "type");
  CHECK(read({row}, {.axes = "RRU"}).error().option == "axes");
  row.scales.pop_back();
  CHECK(read({row}).error().code == "invalid-option");
}

TEST_CASE("A picture shows a splat where the camera looks, and a scene equals itself") {
  const Gaussians one = rowOfSplats(1);
  const Camera camera{.position = {0, 0, 5}, .target = Point3{}};
  const auto pixels = render(one, {.camera = camera, .canvas = {33, 33, {0, 0, 1, 1}}});
  REQUIRE(pixels);
  const uint8_t* middle = &(*pixels)[4 * (16 * 33 + 16)];
  // An opacity of 0.9 over blue.
  CHECK((std::abs(middle[0] - 230) <= 4 && middle[1] == 0 && std::abs(middle[2] - 25) <= 4));
  CHECK((*pixels)[2] == 255);

  const Gaussians two = rowOfSplats(2);
  const CompareOptions options{.cameras = {camera}, .canvas = {33, 33}};
  CHECK(std::isinf(compare(one, one, options)->psnr));
  CHECK(compare(one, two, options)->psnr < 30);
}

TEST_CASE("An SPZ 4 with no splats has no streams to read") {
  const TemporaryFolder folder;
  std::string header(32, 0);
  header.replace(0, 5, "NGSP\4");
  // The empty table of streams starts where the file ends.
  header[16] = 32;
  std::ofstream(folder.path / "empty.spz", std::ios::binary) << header;
  const auto scene = read({folder.path / "empty.spz"});
  REQUIRE(scene);
  CHECK(scene->count == 0);
}

}  // namespace splatpack
