#pragma once

#include "scene/context.hpp"
#include "scene/rows.hpp"

namespace splatpack {

/// Consecutive rows of a store.
struct Extent {
  uint64_t first = 0;
  uint64_t count = 0;
};
using Extents = std::vector<Extent>;

uint64_t countIn(const Extents& extents);

/// Splats that the host keeps, in pages that are blobs. It can be far larger than a WASM heap or, on disk, than memory.
class RowStore {
 public:
  /// Pages that are added once it has `max_memory` bytes go to disk, where the host has one.
  RowStore(Context& context, const RowLayout& layout, uint64_t max_memory = UINT64_MAX)
      : context_(&context), layout_(layout), max_memory_(max_memory) {}

  const RowLayout& layout() const { return layout_; }
  uint64_t count() const { return ends_.empty() ? waiting_ : ends_.back() + waiting_; }
  /// An empty store like this one.
  RowStore emptyCopy() const { return {*context_, layout_, max_memory_}; }

  // Adds up to `kBlockSplats` rows, and returns their memory, which has three rows of slack. The caller must fill the
  // rows before any other call. They can be read after `flush`.
  Result<uint8_t*> addRows(size_t count);
  Status add(Batch& batch);
  /// Adds a table. `complete(splat, row)` may then change each row.
  Status add(const raster::SplatTable& splats, const std::function<void(size_t, uint8_t*)>& complete = nullptr);
  Status flush();
  /// Adds pages that `takePages` gave, on any thread. No rows may be waiting for `flush`.
  Status addPages(Blobs pages);
  /// Removes and returns all pages. The store must be in memory.
  Result<Blobs> takePages();

  Status read(uint64_t first, size_t count, uint8_t* rows) const;
  /// Frees the pages that end at this row or before it.
  void freeBefore(uint64_t row);

  /// Calls `visit(first, count, rows)` for runs of up to `step` rows in order, and pauses before each.
  Task<> scan(size_t step, Progress progress, std::function<Status(uint64_t, size_t, uint8_t*)> visit) const;

  /// Copies some rows into pages for a task. `layout` is the store's, or its `base()`.
  Task<Blobs> copyPages(const Extents& extents, const RowLayout& layout) const;

  /// Empties the store into a table, in which invalid splats are zero.
  Task<raster::SplatTable> takeTable();

  /// Moves the rows into `sorted`, and gives the extents of each bin there. `bin_of(index, row)` is called for each row
  /// in order. Rows keep their order within a bin, and those of a bin past the last are dropped.
  Task<std::vector<Extents>> sortIntoBins(size_t bin_count, std::function<size_t(uint64_t, const uint8_t*)> bin_of,
                                          RowStore& sorted, Progress progress);

 private:
  Status addPage(BlobPtr page);

  Context* context_;
  RowLayout layout_;
  uint64_t max_memory_;
  Blobs pages_;
  /// The row at which each page ends.
  std::vector<uint64_t> ends_;
  size_t freed_pages_ = 0;
  /// The rows that are not in a page yet.
  Buffer<uint8_t> window_;
  size_t waiting_ = 0;
};

}  // namespace splatpack
