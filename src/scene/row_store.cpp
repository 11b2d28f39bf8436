#include "scene/row_store.hpp"

#include <algorithm>
#include <numeric>

namespace splatpack {
namespace {

constexpr size_t kPageRows = 4096;
constexpr size_t kSpareRows = 4;
/// Rows are sorted in runs of this many bytes. Larger runs give fewer and longer extents.
constexpr size_t kSortedBytes = 16 << 20;

}  // namespace

uint64_t countIn(const Extents& extents) {
  uint64_t count = 0;
  for (const Extent& extent : extents) count += extent.count;
  return count;
}

Result<uint8_t*> RowStore::addRows(size_t count) {
  if (window_.size() == 0) SPLATPACK_TRY(window_.allocate((kPageRows + kSpareRows) * layout_.bytes()));
  if (waiting_ + count > kPageRows) {
    Result<BlobPtr> page = context_->host.keep(window_.span().first(std::exchange(waiting_, 0) * layout_.bytes()));
    SPLATPACK_TRY(page);
    SPLATPACK_TRY(addPage(std::move(*page)));
  }
  return window_.data() + std::exchange(waiting_, waiting_ + count) * layout_.bytes();
}

Status RowStore::add(Batch& batch) {
  for (const EditBlock& block : batch.blocks()) {
    const Result<uint8_t*> rows = addRows(block.count);
    SPLATPACK_TRY(rows);
    writeRows(block, layout_, *rows);
  }
  return {};
}

Status RowStore::add(const raster::SplatTable& splats, const std::function<void(size_t, uint8_t*)>& complete) {
  for (size_t first = 0; first < splats.count(); first += kBlockSplats) {
    const size_t count = std::min(kBlockSplats, splats.count() - first);
    const Result<uint8_t*> rows = addRows(count);
    SPLATPACK_TRY(rows);
    writeRows(splats, first, count, layout_, *rows);
    for (size_t i = 0; complete && i < count; ++i) complete(first + i, *rows + i * layout_.bytes());
  }
  return {};
}

Status RowStore::flush() {
  // Adding a whole page of rows makes `addRows` store the waiting rows. The new rows are then discarded.
  if (waiting_ > 0) SPLATPACK_TRY(addRows(kPageRows));
  waiting_ = 0;
  window_ = {};
  return {};
}

Status RowStore::addPage(BlobPtr page) {
  ends_.push_back(count() + page->size() / layout_.bytes());
  if (ends_.back() * layout_.bytes() > max_memory_) SPLATPACK_TRY(page->spill());
  pages_.push_back(std::move(page));
  return {};
}

Status RowStore::addPages(Blobs pages) {
  for (BlobPtr& page : pages) SPLATPACK_TRY(addPage(std::move(page)));
  return {};
}

Result<Blobs> RowStore::takePages() {
  SPLATPACK_TRY(flush());
  ends_.clear();
  return std::exchange(pages_, {});
}

Status RowStore::read(uint64_t first, size_t count, uint8_t* rows) const {
  const size_t stride = layout_.bytes();
  for (size_t page = std::ranges::upper_bound(ends_, first) - ends_.begin(); count > 0; ++page) {
    const auto offset = static_cast<size_t>(first - (page > 0 ? ends_[page - 1] : 0));
    const auto taken = static_cast<size_t>(std::min<uint64_t>(count, ends_[page] - first));
    SPLATPACK_TRY(pages_[page]->read(offset * stride, {rows, taken * stride}));
    rows += taken * stride;
    first += taken;
    count -= taken;
  }
  return {};
}

void RowStore::freeBefore(uint64_t row) {
  for (; freed_pages_ < pages_.size() && ends_[freed_pages_] <= row; ++freed_pages_) pages_[freed_pages_].reset();
}

Task<> RowStore::scan(size_t step, Progress progress, std::function<Status(uint64_t, size_t, uint8_t*)> visit) const {
  const uint64_t total = count();
  Buffer<uint8_t> rows;
  co_await rows.allocate((std::min<uint64_t>(step, total) + kSpareRows) * layout_.bytes());
  for (uint64_t first = 0; first < total; first += step) {
    co_await context_->host.pause();
    const auto size = static_cast<size_t>(std::min<uint64_t>(step, total - first));
    co_await read(first, size, rows.data());
    co_await visit(first, size, rows.data());
    progress.set(first + size, total);
  }
}

Task<Blobs> RowStore::copyPages(const Extents& extents, const RowLayout& layout) const {
  RowStore copy(*context_, layout);
  Buffer<uint8_t> whole_rows;
  const bool is_shortened = layout.bytes() < layout_.bytes();
  if (is_shortened) co_await whole_rows.allocate(kBlockSplats * layout_.bytes());
  for (const Extent& extent : extents) {
    co_await context_->host.pause();
    for (uint64_t done = 0; done < extent.count; done += kBlockSplats) {
      const auto size = static_cast<size_t>(std::min<uint64_t>(kBlockSplats, extent.count - done));
      uint8_t* rows = co_await copy.addRows(size);
      co_await read(extent.first + done, size, is_shortened ? whole_rows.data() : rows);
      for (size_t i = 0; is_shortened && i < size; ++i) {
        std::memcpy(rows + i * RowLayout::kBaseBytes, &whole_rows[i * layout_.bytes()], RowLayout::kBaseBytes);
      }
    }
  }
  co_return co_await copy.takePages();
}

Task<raster::SplatTable> RowStore::takeTable() {
  raster::SplatTable table;
  co_await table.allocate(static_cast<size_t>(count()), layout_.sh_degree);
  co_await scan(kPageRows, Progress(), [&](uint64_t first, size_t size, const uint8_t* rows) {
    readRows(rows, size, layout_, static_cast<size_t>(first), table);
    freeBefore(first + size);
    return Status();
  });
  table.hideInvalid();
  co_return table;
}

Task<std::vector<Extents>> RowStore::sortIntoBins(size_t bin_count,
                                                  std::function<size_t(uint64_t, const uint8_t*)> bin_of,
                                                  RowStore& sorted, Progress progress) {
  const size_t stride = layout_.bytes();
  const size_t step = kSortedBytes / stride;
  std::vector<Extents> extents(bin_count);
  std::vector<uint32_t> bins;
  std::vector<uint32_t> order;
  co_await scan(step, progress, [&](uint64_t first, size_t size, const uint8_t* rows) -> Status {
    bins.resize(size);
    order.resize(size);
    std::vector<uint32_t> next(bin_count + 2);
    for (size_t i = 0; i < size; ++i) {
      bins[i] = static_cast<uint32_t>(std::min(bin_count, bin_of(first + i, rows + i * stride)));
      ++next[bins[i] + 1];
    }
    freeBefore(first + size);
    for (size_t bin = 0; bin < bin_count; ++bin) {
      if (next[bin + 1] > 0) extents[bin].push_back({sorted.count() + next[bin], next[bin + 1]});
      next[bin + 1] += next[bin];
    }
    const size_t kept = next[bin_count];
    for (uint32_t i = 0; i < size; ++i) order[next[bins[i]]++] = i;
    for (size_t done = 0; done < kept; done += kBlockSplats) {
      const size_t count = std::min(kBlockSplats, kept - done);
      const Result<uint8_t*> out = sorted.addRows(count);
      SPLATPACK_TRY(out);
      for (size_t i = 0; i < count; ++i) copyRow(rows + order[done + i] * stride, stride, *out + i * stride);
    }
    return {};
  });
  co_await sorted.flush();
  co_return extents;
}

}  // namespace splatpack
