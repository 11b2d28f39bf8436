// The readers on plain bytes, where the sanitizers can watch them. Their values are compared with other decoders in
// tests/node/formats.
#include "catch.hpp"
#include "formats/glb/reader.hpp"
#include "formats/ksplat/reader.hpp"
#include "formats/sog/reader.hpp"
#include "formats/splat/reader.hpp"
#include "formats/spz/reader.hpp"
#include "formats/webp/lossless_reader.hpp"
#include "splat/affine.hpp"

using namespace splatpack;

namespace {

void scramble(MutableBytes bytes, std::mt19937& random) {
  uint64_t state = random();
  for (uint8_t& byte : bytes) byte = (state = state * 6364136223846793005U + 1) >> 56;
}

/// How many splats of a full window of floats have a value that is not finite, or a rotation that is not of unit
/// length.
size_t countUnsafe(PlaneWindow& window) {
  size_t unsafe = 0;
  for (size_t splat = 0; splat < PlaneWindow::kCapacity; ++splat) {
    const PlanePointers planes = window.at(splat);
    const auto q = load<std::array<float, 4>>(planes[kRotationsPlane]);
    bool safe = std::fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-5;
    for (size_t plane = 0; plane < kMaxPlanes; ++plane) {
      for (size_t at = 0; at < window.stride(plane); at += sizeof(float)) {
        safe = safe && std::isfinite(load<float>(planes[plane] + at));
      }
    }
    unsafe += safe ? 0 : 1;
  }
  return unsafe;
}

/// Reads a full batch of noise at every degree. The sink must get only finite splats with unit rotations.
void readNoise(WindowedReader& reader) {
  std::mt19937 random(7);
  for (size_t i = 0; i < reader.windowCount(); ++i) scramble(reader.window(i), random);
  for (int degree = 0; degree <= 4; ++degree) {
    SplatSink sink;
    REQUIRE(sink.open(Layout::kFloats, degree, {}));
    reader.read(PlaneWindow::kCapacity, sink);
    REQUIRE(sink.collect() == PlaneWindow::kCapacity);
    CAPTURE(degree);
    CHECK(countUnsafe(sink.window()) == 0);
  }
}

std::vector<uint8_t> spzHeader(uint8_t version, uint8_t degree) {
  std::vector<uint8_t> bytes{'N', 'G', 'S', 'P', version, 0, 0, 0, 1, 0, 0, 0, degree, 12, 0, 6, 32};
  bytes.resize(spz::kHeaderBytes);
  return bytes;
}

Result<std::vector<uint8_t>> decodeWebp(Bytes chunk, size_t pixels) {
  webp::SpanSource source(chunk);
  webp::LosslessReader reader;
  SPLATPACK_TRY(reader.open(source, pixels));
  std::vector<uint8_t> rgba;
  while (rgba.size() < 4 * pixels) {
    const Result<Bytes> rows = reader.nextRows();
    SPLATPACK_TRY(rows);
    rgba.insert(rgba.end(), rows->begin(), rows->end());
  }
  return rgba;
}

}  // namespace

TEST_CASE("an SPZ header is refused until all of it is there") {
  const std::vector<uint8_t> header = spzHeader(4, 2);
  for (size_t length = 0; length < header.size(); ++length) {
    CHECK(std::string(spz::parseHeader(Bytes(header).first(length)).problem().code) == "truncated");
  }
  CHECK(spz::parseHeader(header)->table_offset == 32);
}

TEST_CASE("SPZ, .splat and glTF readers stay within their windows") {
  for (uint8_t version = 1; version <= 4; ++version) {
    spz::Reader reader;
    REQUIRE(reader.open(spzHeader(version, version)));
    readNoise(reader);
  }
  dot_splat::Reader records;
  REQUIRE(records.open());
  readNoise(records);
  for (const int degree : {1, 3}) {
    glb::Reader attributes;
    REQUIRE(attributes.open({.sh_degree = degree}));
    const Matrix3 linear{{{0, 2, 0}, {-2, 0, 0}, {0, 0, degree + 1.0}}};
    attributes.setEdit(std::make_unique<Affine>(linear, std::array<double, 3>{}));
    readNoise(attributes);
    const std::vector<uint8_t> last_word(30, 248);
    REQUIRE(attributes.open({.sh_degree = degree, .row_bytes = 252, .offsets = last_word}));
    readNoise(attributes);
    CHECK_FALSE(attributes.open({.sh_degree = degree, .row_bytes = 248, .offsets = last_word}));
  }
}

TEST_CASE("the SOG reader stays within its palette, whatever the labels") {
  for (int version = 2; version <= 3; ++version) {
    sog::Reader reader;
    REQUIRE(reader.open(version, version - 1, 40000));
    for (int batch = 0; batch < 41; ++batch) reader.addToPalette(sog::Reader::kPaletteBatch);
    readNoise(reader);
  }
}

TEST_CASE("the .ksplat reader stays within its windows at each level") {
  for (uint8_t level = 0; level <= 2; ++level) {
    std::vector<uint8_t> file(ksplat::kFileHeaderBytes), section(ksplat::kSectionHeaderBytes);
    file[1] = 1;
    file[20] = level;
    // 4,096 splats in 512 full buckets of 8.
    section[5] = 16;
    section[8] = 8;
    section[13] = section[33] = 2;
    section[20] = 12;
    section[40] = 2 - level % 2;
    ksplat::Reader reader;
    REQUIRE(reader.open(file));
    REQUIRE(reader.addSection(section));
    REQUIRE(reader.startSection(0));
    CHECK(reader.assignBuckets(0, PlaneWindow::kCapacity) == PlaneWindow::kCapacity);
    CHECK(reader.bucket() == 256);
    readNoise(reader);
  }
}

TEST_CASE("a damaged WebP gives pixels or a problem") {
  // libwebp's encoding of an image of 24 × 16 pixels.
  const auto expected = [](size_t x, size_t y) { return std::array<size_t, 4>{(x * y) & 255, 9 * x, x + 5 * y, 255}; };
  const std::vector<uint8_t> chunk{47,  23,  192, 3,   0,   9,   128, 32,  6,   252, 15,  155, 136, 232, 127, 106, 1,
                                   16,  132, 255, 109, 19,  3,   95,  255, 254, 167, 129, 218, 182, 141, 28,  182, 183,
                                   255, 204, 233, 99,  173, 184, 109, 36,  53,  183, 188, 123, 252, 229, 51,  144, 182,
                                   109, 40,  219, 254, 152, 0,   32,  48,  211, 224, 97,  166, 255, 7,   74,  111, 39,
                                   25,  162, 32,  223, 140, 194, 4,   65,  35,  6,   15,  4,   65,  16};
  const auto whole = decodeWebp(chunk, 384);
  REQUIRE(whole);
  for (size_t i = 0; i < 384; ++i) CHECK(std::ranges::equal(Bytes(*whole).subspan(4 * i, 4), expected(i % 24, i / 24)));
  CHECK(!decodeWebp(chunk, 385));
  CHECK(!decodeWebp(Bytes(chunk).first(chunk.size() - 4), 384));

  size_t refused = 0;
  for (size_t bit = 40; bit < 8 * chunk.size(); bit += 2) {
    std::vector<uint8_t> damaged = chunk;
    damaged[bit / 8] ^= 1 << (bit % 8);
    refused += decodeWebp(damaged, 384) ? 0 : 1;
  }
  CHECK(refused > 50);
}
