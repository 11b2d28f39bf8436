#pragma once

#include <vector>

#include "edit/edit_block.hpp"
#include "formats/ply/header.hpp"
#include "write/quantize.hpp"

namespace splatpack::ply {

/// Writes rows of floats in the original trainer's order, then `opacity_linear` if asked for, then extra columns.
class RowWriter {
 public:
  explicit RowWriter(bool linear_opacity) : linear_opacity_(linear_opacity) {}

  /// Writes the blocks' next extra column too, in one of the eight types of the PLY definition.
  void addColumn(Type type) { extra_.push_back(type); }

  /// Returns the size in bytes, and may touch three rows more.
  size_t write(const EditBlock& block, Clamps& clamps, uint8_t* out) const;

 private:
  bool linear_opacity_;
  std::vector<Type> extra_;
};

}  // namespace splatpack::ply
