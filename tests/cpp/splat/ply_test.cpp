#include <cstdlib>
#include <cstring>

#include "catch.hpp"
#include "core/parse_number.hpp"
#include "formats/ply/plain_reader.hpp"
#include "formats/ply/values.hpp"

using namespace splatpack;

namespace {

/// The positions in a file, fed `piece` bytes at a time.
Result<std::vector<float>> readPositions(const std::string& header_text, std::string_view body, size_t piece) {
  const Result<ply::Header> header = ply::parseHeader(header_text);
  SPLATPACK_TRY(header);
  ply::PlainReader reader;
  SPLATPACK_TRY(reader.open(*header));
  SplatSink sink;
  SPLATPACK_TRY(sink.open(Layout::kFloats, reader.shDegree(), {}));
  std::vector<float> positions;
  while (!reader.done()) {
    const size_t added = std::min({piece, body.size(), reader.inputSpace().size()});
    std::copy_n(body.begin(), added, reader.inputSpace().begin());
    body.remove_prefix(added);
    SPLATPACK_TRY(reader.read(added, body.empty(), sink));
    const auto* window = reinterpret_cast<const float*>(sink.window().at(0)[kPositionsPlane]);
    positions.insert(positions.end(), window, window + 3 * sink.collect());
  }
  return positions;
}

std::string pointHeader(const std::string& format, size_t count) {
  return "ply\nformat " + format + " 1.0\nelement vertex " + std::to_string(count) +
         "\nproperty float x\nproperty float y\nproperty float z\nend_header\n";
}

}  // namespace

TEST_CASE("ASCII numbers equal the C library's as f32") {
  for (const char* word : {"0", "-0.0", "+7", "1.", ".5", "3.14159274", "-1.17549435e-38", "3.4028234E+38", "1e-60",
                           "1e400", "0.000000000000000000000000123456789012345678901234567890",
                           "123456789012345678901234567890", "0e999999999999", "inf", "-Infinity"}) {
    CAPTURE(word);
    CHECK(static_cast<float>(parseNumber(word).value_or(NAN)) == std::strtof(word, nullptr));
  }
  CHECK(std::isnan(parseNumber("-nan(ind)").value_or(0)));
  for (const char* word : {"-", ".", "1e", "1e+", "1.2.3", "1,5", "0x10", "e5", "--1", "infinite"}) {
    CAPTURE(word);
    CHECK_FALSE(parseNumber(word).has_value());
  }
}

TEST_CASE("more rows than the window holds arrive whole, in pieces of any size and in every encoding") {
  constexpr size_t kCount = 9001;
  std::vector<float> expected;
  std::string little, big, ascii;
  for (size_t i = 0; i < 3 * kCount; ++i) {
    const float value = expected.emplace_back(static_cast<float>(i) / 4);
    const std::string bytes(reinterpret_cast<const char*>(&value), 4);
    little += bytes;
    big.append(bytes.rbegin(), bytes.rend());
    ascii += std::to_string(value) + (i % 3 == 2 ? "\r\n" : " ");
  }
  for (const size_t piece : {7, 4096, 1 << 20}) {
    CAPTURE(piece);
    CHECK((*readPositions(pointHeader("binary_little_endian", kCount), little, piece) == expected));
    CHECK((*readPositions(pointHeader("binary_big_endian", kCount), big, piece) == expected));
    CHECK((*readPositions(pointHeader("ascii", kCount), ascii, piece) == expected));
  }
}

TEST_CASE("a body that ends early, or has an endless word, is refused") {
  CHECK(std::string(readPositions(pointHeader("binary_little_endian", 2), std::string(23, 0), 5).problem().code) ==
        "truncated");
  CHECK(std::string(readPositions(pointHeader("ascii", 2), "1 2 3\n4 5", 5).problem().code) == "truncated");
  CHECK(std::string(readPositions(pointHeader("ascii", 1), std::string(1 << 20, '1'), 1 << 20).problem().code) ==
        "invalid-data");
}
