#pragma once

#include "splat/block.hpp"

// Converts between columns and arrays of small vectors, four splats at a time. Each function may access 16 bytes past
// its last vector.
namespace splatpack {

/// The first four words of each of four rows, as one vector for each word.
template <typename Vector>
std::array<Vector, 4> loadRows(const uint8_t* rows, size_t stride) {
  std::array<Vector, 4> lanes{Vector::load(rows), Vector::load(rows + stride), Vector::load(rows + 2 * stride),
                              Vector::load(rows + 3 * stride)};
  transpose(lanes[0], lanes[1], lanes[2], lanes[3]);
  return lanes;
}

/// The inverse of `loadRows`. With a stride of 12, each row overwrites the fourth word of the row before it.
template <typename Vector>
void storeRows(uint8_t* rows, size_t stride, std::array<Vector, 4> lanes) {
  transpose(lanes[0], lanes[1], lanes[2], lanes[3]);
  for (size_t i = 0; i < 4; ++i) lanes[i].store(rows + i * stride);
}

inline Lanes<3> loadTriples(const uint8_t* rows) {
  const Lanes<4> lanes = loadRows<Float4>(rows, 3 * sizeof(float));
  return {lanes[0], lanes[1], lanes[2]};
}

inline void storeTriples(uint8_t* rows, const Lanes<3>& lanes) {
  storeRows<Float4>(rows, 3 * sizeof(float), {lanes[0], lanes[1], lanes[2], lanes[2]});
}

inline std::array<Int4, 2> loadPairs(const uint8_t* rows) {
  const Int4 first = Int4::load(rows);
  const Int4 second = Int4::load(rows + 16);
  return {shuffle<0, 2, 4, 6>(first, second), shuffle<1, 3, 5, 7>(first, second)};
}

inline void storePairs(uint8_t* rows, Int4 a, Int4 b) {
  shuffle<0, 4, 1, 5>(a, b).store(rows);
  shuffle<2, 6, 3, 7>(a, b).store(rows + 16);
}

}  // namespace splatpack
