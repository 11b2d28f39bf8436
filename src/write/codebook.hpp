#pragma once

#include "write/quantize.hpp"

namespace splatpack {

/// 256 rising values, fitted to a set of numbers within the range of f16.
class Codebook {
 public:
  static constexpr size_t kSize = 256;

  Status open();
  void add(std::span<const float> numbers);
  /// Numbers that take no more than 256 values, each in an f16 of its own, are kept exactly. Others get
  /// `max_values` values.
  void fit(size_t max_values = kSize);

  const std::array<float, kSize>& values() const { return values_; }
  /// The index of the value nearest to each lane, for numbers that were added.
  Int4 codes(Float4 numbers) const;

 private:
  /// The numbers that round to one f16. These are narrow near zero and wide far from it, so outliers cost nothing.
  struct Bin {
    double sum;
    double count;
  };

  Buffer<Bin> bins_;
  Buffer<uint8_t> code_of_bin_;
  std::array<float, kSize> values_{};
};

}  // namespace splatpack
