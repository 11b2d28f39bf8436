#include "ops/store_operation.hpp"

namespace splatpack {

bool isListedRow(const uint8_t* row, const RowLayout& layout) {
  return isVisibleRow(row, layout) && pointOfRow(row, layout, 0).isDrawable();
}

Task<Blobs> listVisiblePoints(Context& context, const RowStore& store) {
  constexpr size_t kStepRows = 8192;
  const RowLayout& layout = store.layout();
  Blobs blobs;
  std::vector<SizedPoint> points;
  co_await store.scan(kStepRows, Progress(), [&](uint64_t first, size_t count, const uint8_t* row) {
    points.clear();
    for (size_t i = 0; i < count; ++i, row += layout.bytes()) {
      if (isListedRow(row, layout)) points.push_back(pointOfRow(row, layout, static_cast<uint32_t>(first + i)));
    }
    return context.append(blobs, asBytes(std::span(points)));
  });
  co_return blobs;
}

Task<> keepRows(RowStore& store, std::function<bool(uint64_t, const uint8_t*)> keeps) {
  RowStore kept = store.emptyCopy();
  const auto bin_of = [&](uint64_t index, const uint8_t* row) -> size_t { return keeps(index, row) ? 0 : 1; };
  co_await store.sortIntoBins(1, bin_of, kept, Progress());
  store = std::move(kept);
}

}  // namespace splatpack
