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
  /// Comes before the scene is read, so that workers can start meanwhile.
  virtual void prepare(uint64_t max_count) = 0;
  virtual Task<> run(RowStore& store) = 0;
};

/// Blobs of a `SizedPoint` for each splat that can be seen, whose id is its row.
Task<Blobs> listVisiblePoints(Context& context, const RowStore& store);

/// Leaves only the rows that `keeps(index, row)` passes, which is asked of each in order.
Task<> keepRows(RowStore& store, std::function<bool(uint64_t, const uint8_t*)> keeps);

/// Whether `listVisiblePoints` lists a row.
bool isListedRow(const uint8_t* row, const RowLayout& layout);

}  // namespace splatpack
