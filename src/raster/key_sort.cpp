#include "raster/key_sort.hpp"

#include <array>
#include <numeric>

namespace splatpack::raster {

std::span<Keyed> sortByKey(std::span<Keyed> items, std::span<Keyed> spare) {
  constexpr int kDigitBits = 11;
  constexpr int kDigits = 3;
  const auto digit_of = [](Keyed item, int digit) {
    return (item.key >> (digit * kDigitBits)) & ((1U << kDigitBits) - 1);
  };

  std::array<std::array<uint32_t, 1U << kDigitBits>, kDigits> places{};
  for (const Keyed item : items) {
    for (int digit = 0; digit < kDigits; ++digit) ++places[digit][digit_of(item, digit)];
  }
  spare = spare.first(items.size());
  for (int digit = 0; digit < kDigits; ++digit) {
    auto& next = places[digit];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (const Keyed item : items) spare[next[digit_of(item, digit)]++] = item;
    std::swap(items, spare);
  }
  return items;
}

}  // namespace splatpack::raster
