#pragma once

#include <array>
#include <vector>

#include "formats/ply/fields.hpp"
#include "splat/block.hpp"

namespace splatpack::ply {

/// Whether a file has logarithms and logits, as a PLY should, or sizes and opacities themselves.
enum class ValueKind { kStandard, kLinear, kAmbiguous };

/// Turns rows of little-endian f32, with their fields in any order, into a block. This is the hot loop of a PLY.
class RowDecoder {
 public:
  static constexpr size_t kAbsent = SIZE_MAX;

  RowDecoder() = default;
  /// `offsets` has, for each field, its byte offset in a row or `kAbsent`.
  RowDecoder(const Fields& fields, std::vector<size_t> offsets, size_t stride);

  /// Fills `block.count` splats. Three rows and 16 bytes past the last must be readable. The block's SH may point into
  /// the rows, and a sink may change it there.
  void decode(uint8_t* rows, Block& block);

  /// Whether a row would make sense with a size and an opacity in place of their logarithm and logit.
  bool seemsLinear(const uint8_t* row) const;
  bool hasNegativeScale(const uint8_t* rows, size_t count) const;
  /// What some rows say of all.
  ValueKind detectValueKind(const uint8_t* rows, size_t count) const;

 private:
  /// Four neighbouring floats of a row, which one load takes, and the field that each is.
  struct Quad {
    size_t offset;
    std::array<int, 4> fields;
  };

  Column& columnOf(int field, Block& block);
  void fillAbsentFields(Block& block);
  void decodeSh(uint8_t* rows, Block& block) const;

  const Fields* fields_ = nullptr;
  std::vector<size_t> offsets_;
  size_t stride_ = 0;
  std::array<Quad, kFirstSh> quads_{};
  size_t quad_count_ = 0;
  bool sh_is_in_order_ = true;
  Column filter_;
  Column unused_;
};

}  // namespace splatpack::ply
