#include "sort/centres.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "splat/rows.hpp"
#include "splat/tight_words.hpp"

namespace splatpack {
namespace {

constexpr size_t kRowWords = 4;

Lanes<3> fourCentres(const uint32_t* rows, bool is_tight) {
  const auto words = loadRows<Int4>(reinterpret_cast<const uint8_t*>(rows), kRowWords * sizeof(uint32_t));
  if (is_tight) return tight::decodePosition(words[0], words[1]);
  return {fromBits(words[0]), fromBits(words[1]), fromBits(words[2])};
}

}  // namespace

Status Centres::allocate(uint32_t count) { return values_.allocate(uint64_t{count} * 3); }

Status Centres::set(uint32_t first, std::span<const uint32_t> transform_a, bool tight) {
  const size_t given = transform_a.size() / kRowWords;
  const size_t stride = count();
  if (uint64_t{first} + given > stride) return Problem{code::kInvalidReference, "", "Centres lie past their source."};
  float* const out = values_.data() + first;
  size_t i = 0;
  for (; i + 4 <= given; i += 4) {
    const Lanes<3> centres = fourCentres(&transform_a[i * kRowWords], tight);
    for (size_t axis = 0; axis < 3; axis++) centres[axis].store(out + axis * stride + i);
  }
  // Runs arrive in any order, so the last partial vector must not overwrite the next run.
  std::array<uint32_t, 4 * kRowWords> rest{};
  std::ranges::copy(transform_a.subspan(i * kRowWords, (given - i) * kRowWords), rest.begin());
  const Lanes<3> centres = fourCentres(rest.data(), tight);
  for (size_t axis = 0; axis < 3; axis++)
    std::memcpy(out + axis * stride + i, &centres[axis], (given - i) * sizeof(float));
  return {};
}

}  // namespace splatpack
