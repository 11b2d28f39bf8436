#include "catch.hpp"
#include "core/buffer.hpp"
#include "core/simd.hpp"
#include "core/text.hpp"

using namespace splatpack;

TEST_CASE("messages join strings and integers of any size") {
  CHECK(text({"line ", 0, ", ", INT64_MIN, " and ", UINT64_MAX}) ==
        "line 0, -9223372036854775808 and 18446744073709551615");
}

TEST_CASE("quoted text has no control characters, and is cut short") {
  CHECK(quote("a\x1b[2J\n") == "\"a\\x1b[2J\\x0a\"");
  CHECK(quote(std::string(1000, 'x')).size() == 85);
}

TEST_CASE("a size that overflows gives an error, not a small buffer") {
  Buffer<uint32_t> buffer;
  const Status status = buffer.allocate(uint64_t{1} << 62);
  REQUIRE_FALSE(status);
  CHECK(std::string(status.problem().code) == "out-of-memory");
  CHECK(buffer.size() == 0);
}

TEST_CASE("transpose swaps rows and columns") {
  Int4 a(0, 1, 2, 3), b(4, 5, 6, 7), c(8, 9, 10, 11), d(12, 13, 14, 15);
  transpose(a, b, c, d);
  CHECK(
      all((a == Int4(0, 4, 8, 12)) & (b == Int4(1, 5, 9, 13)) & (c == Int4(2, 6, 10, 14)) & (d == Int4(3, 7, 11, 15))));
}

TEST_CASE("clamping turns NaN into the lower bound") {
  CHECK(all(clamp(Float4(NAN, -5, 0.5F, INFINITY), 0.0F, 1.0F) == Float4(0, 0, 0.5F, 1)));
}
