#pragma once

#include "edit/batch.hpp"
#include "raster/table.hpp"
#include "spatial/points.hpp"

namespace splatpack {

/// A splat as one run of bytes, in which scenes are stored and passed to tasks: the first 14 fields of a `SplatTable`
/// as floats, then SH in a block's order, then extra columns as doubles.
struct RowLayout {
  static constexpr size_t kBaseBytes = raster::field::kSh * sizeof(float);

  int sh_degree = 0;
  uint32_t extra_count = 0;
  /// If false, scales are stored as logarithms. Using the form that a scene is read and written in keeps its exact
  /// bits.
  bool has_linear_scales = false;

  size_t shBytes() const { return shValues(sh_degree) * sizeof(float); }
  size_t extraBytes() const { return extra_count * sizeof(double); }
  size_t bytes() const { return kBaseBytes + shBytes() + extraBytes(); }
  /// Returns the layout of the start of each row, without SH and extra columns.
  RowLayout base() const { return {0, 0, has_linear_scales}; }
};

// Each of these functions may access three rows past the given ones.

void writeRows(const EditBlock& block, const RowLayout& layout, uint8_t* rows);

/// Replaces a batch's splats with up to its capacity of rows. Their SH stays in `rows`.
void readRows(uint8_t* rows, size_t count, const RowLayout& layout, Batch& batch);

/// Fills a table, starting at splat `first`. `first` must be a multiple of four, and so must `count` unless it reaches
/// the table's end.
void readRows(const uint8_t* rows, size_t count, const RowLayout& layout, size_t first, raster::SplatTable& table);

/// Writes `count` splats of a table from `first` on, which is a multiple of four. It leaves extra columns as they are.
void writeRows(const raster::SplatTable& table, size_t first, size_t count, const RowLayout& layout, uint8_t* rows);

SizedPoint pointOfRow(const uint8_t* row, const RowLayout& layout, uint32_t id);

/// Whether a splat has any opacity, and no NaN or infinity that would hide it.
bool isVisibleRow(const uint8_t* row, const RowLayout& layout);

}  // namespace splatpack
