#include "core/task.hpp"

#include <bit>
#include <cstdlib>

#include "catch.hpp"
#include "core/decimal.hpp"

namespace splatpack {
namespace {

/// Counts the frames that are alive through `frames.use_count()`.
Task<int> doubled(Deferred<int>& number, const std::shared_ptr<int>& frames) {
  const std::shared_ptr<int> own = frames;
  const int value = co_await number;
  if (value < 0) co_await fail(code::kInvalidData, "It is ", -value, " below zero.");
  co_return 2 * value;
}

Task<int> sumOfDoubles(Deferred<int>& a, Deferred<int>& b, const std::shared_ptr<int>& frames) {
  const Task<int> first = doubled(a, frames);
  const Task<int> second = doubled(b, frames);
  const int part = co_await first;
  co_return part + co_await second;
}

}  // namespace

TEST_CASE("Tasks start at once, and may end in any order") {
  Deferred<int> a;
  Deferred<int> b;
  const auto frames = std::make_shared<int>();
  Task<int> sum = sumOfDoubles(a, b, frames);
  CHECK(frames.use_count() == 3);
  b.resolve(4);
  CHECK_FALSE(sum.isDone());
  a.resolve(3);
  REQUIRE(sum.isDone());
  CHECK(sum.take() == 14);
}

TEST_CASE("A failure reaches the outermost task, and destroying that frees all the others") {
  const auto frames = std::make_shared<int>();
  for (const bool is_early : {true, false}) {
    Deferred<int> a;
    Deferred<int> never;
    if (is_early) a.resolve(-5);
    const Task<int> sum = sumOfDoubles(a, never, frames);
    if (!is_early) a.resolve(-5);
    REQUIRE(sum.isDone());
    CHECK(sum.error().value_or(Error{}).message == "It is 5 below zero.");
  }
  CHECK(frames.use_count() == 1);
}

TEST_CASE("Decimals are written as in JavaScript, and floats read back as themselves") {
  CHECK(toDecimal(0.1F) == "0.1");
  CHECK(toDecimal(-1200.0F) == "-1200");
  CHECK(toDecimal(0.0F) == "0");
  CHECK(toDecimal(9.9996, 4) == "10");
  CHECK(toDecimal(1.5e-7, 3) == "1.5e-7");
  std::mt19937 random(1);
  for (int i = 0; i < 20000; ++i) {
    const auto value = std::bit_cast<float>(static_cast<uint32_t>(random()));
    if (std::isfinite(value)) REQUIRE(static_cast<float>(std::strtod(toDecimal(value).c_str(), nullptr)) == value);
  }
}

}  // namespace splatpack
