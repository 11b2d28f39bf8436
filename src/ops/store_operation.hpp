#pragma once

#include "scene/row_store.hpp"

namespace splatpack {

/// Each task of an operation holds a cell or a region as floats, so more workers than this take too much memory.
inline constexpr size_t kMaxOperationWorkers = 8;

/// An operation that needs all of a scene at once.
class StoreOperation {
 public:
  virtual ~StoreOperation() = default;

  virtual uint64_t maxCountAfter(uint64_t max_count) const { return max_count; }
  /// Is called before the scene is read, so that workers can start during the reading.
  virtual void prepare(uint64_t max_count) = 0;
  virtual Task<> run(RowStore& store) = 0;
};

/// Returns blobs with a `SizedPoint` for each visible splat. A point's id is its row index.
Task<Blobs> listVisiblePoints(Context& context, const RowStore& store);

/// Keeps only the rows for which `keeps(index, row)` returns true. It is called for each row in order.
Task<> keepRows(RowStore& store, std::function<bool(uint64_t, const uint8_t*)> keeps);

/// Whether `listVisiblePoints` lists a row.
bool isListedRow(const uint8_t* row, const RowLayout& layout);

}  // namespace splatpack
