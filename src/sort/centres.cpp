#include "sort/centres.hpp"

#include <array>
#include <bit>

namespace splatpack {
namespace {

std::array<float, 3> tightCentre(uint32_t low, uint32_t high) {
  const auto extend = [](uint32_t field, int bits) {
    return static_cast<float>(static_cast<int32_t>(field << (32 - bits)) >> (32 - bits));
  };
  // The field holds e + 10, and a step of x or z is 2^(e - 19).
  const auto step = std::bit_cast<float>(((high >> 27) + 127 - 29) << 23);
  return {extend(low, 20) * step, extend(low >> 20 | high >> 20 << 12, 19) * 2 * step, extend(high, 20) * step};
}

}  // namespace

Status Centres::allocate(uint32_t count) { return values_.allocate(uint64_t{count} * 3); }

Status Centres::set(uint32_t first, std::span<const uint32_t> transform_a, bool tight) {
  const size_t given = transform_a.size() / 4;
  const size_t stride = count();
  if (uint64_t{first} + given > stride) return Problem{code::kInvalidReference, "", "Centres lie past their source."};
  for (size_t i = 0; i < given; i++) {
    const uint32_t* words = &transform_a[i * 4];
    const auto centre = tight ? tightCentre(words[0], words[1])
                              : std::bit_cast<std::array<float, 3>>(std::array{words[0], words[1], words[2]});
    for (size_t axis = 0; axis < 3; axis++) values_[axis * stride + first + i] = centre[axis];
  }
  return {};
}

}  // namespace splatpack
