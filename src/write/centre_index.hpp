#pragma once

#include "write/vectors.hpp"

namespace splatpack {

/// Finds a near centre among many thousands in about the square root of that many steps. Centres are grouped into
/// cells, and a point is compared with those of the few cells that lie nearest to it.
class CentreIndex {
 public:
  /// `centres` must outlast the index, unchanged.
  Status build(const Vectors& centres);

  /// Gives each of the points from `first` on, one for each label, the nearest centre found. A label other than
  /// `kNoLabel` changes only for a nearer centre.
  Status improve(const Vectors& points, size_t first, std::span<uint32_t> labels) const;

 private:
  /// Vectors in tiles of 16, laid out so that each lane of a dot product belongs to one of them.
  struct Tiles {
    size_t pairs = 0;
    Buffer<int16_t> numbers;
    /// Half of each vector's squared length; the greatest integer in a slot that is empty.
    Buffer<int32_t> biases;
    Buffer<uint32_t> labels;

    Status allocate(size_t slots, size_t width);
    void set(size_t slot, const int16_t* vector, uint32_t label);
    /// Calls `take` for each slot from `first` to `end` whose score is under `limit`, which `take` may lower.
    template <typename Take>
    void scan(const int16_t* point, size_t first, size_t end, const int32_t& limit, const Take& take) const;
  };

  void chooseCells(const int16_t* point, std::span<uint32_t> cells) const;

  const Vectors* centres_ = nullptr;
  size_t cell_count_ = 0;
  Tiles cells_;
  Tiles members_;
  /// Where each cell's slots start among `members_`, and where the last one's end.
  Buffer<uint32_t> cell_starts_;
};

}  // namespace splatpack
