#include "splat/windowed_reader.hpp"

#include <algorithm>

namespace splatpack {

Status WindowedReader::setWindows(std::span<const size_t> strides) {
  windows_.resize(strides.size());
  for (size_t i = 0; i < strides.size(); ++i) {
    windows_[i].stride = strides[i];
    SPLATPACK_TRY(windows_[i].bytes.allocate(PlaneWindow::kCapacity * strides[i]));
  }
  return {};
}

void WindowedReader::read(size_t count, SplatSink& sink) const {
  Block& block = sink.block();
  for (size_t first = 0; first < count; first += kBlockSplats) {
    block.count = std::min(kBlockSplats, count - first);
    decode(first, block);
    if (edit_) edit_->apply(block);
    sink.commit();
  }
}

float* WindowedReader::paddedShRows(Block& block, int degree) {
  float* rows = block.ownShRows();
  if (degree < block.sh_degree) std::fill_n(rows, block.count * shValues(block.sh_degree), 0.0F);
  return rows;
}

}  // namespace splatpack
