#include "write/encoder.hpp"

namespace splatpack {

Status Encoder::open(Batch& batch) {
  batch_ = &batch;
  // No type has longer rows than PLY.
  const size_t row_bytes = (18 + shValues(batch.shDegree())) * sizeof(float) + batch.extraCount() * sizeof(double);
  return bytes_.allocate(kRoomSplats * row_bytes);
}

void Encoder::survey() {
  for (const Block& block : batch_->blocks()) {
    growBounds(block, nullptr, bounds_);
    for (size_t i = 0; i < block.count; ++i) peak_opacity_ = std::max(peak_opacity_, block.opacity[i]);
  }
}

Status Encoder::hold() {
  for (const Block& block : batch_->blocks()) SPLATPACK_TRY(store_.add(block, clamps_));
  return {};
}

}  // namespace splatpack
