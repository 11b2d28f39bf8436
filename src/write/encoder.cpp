#include "write/encoder.hpp"

namespace splatpack {

Status Encoder::open(Batch& batch) {
  batch_ = &batch;
  // No type has longer rows than PLY.
  const size_t row_bytes = (21 + shValues(batch.shDegree())) * sizeof(float) + batch.extraCount() * sizeof(double);
  return bytes_.allocate(kWindowSplats * row_bytes);
}

void Encoder::measureBounds() {
  for (const Block& block : batch_->blocks()) growBounds(block, nullptr, bounds_);
}

Status Encoder::hold() {
  for (const Block& block : batch_->blocks()) SPLATPACK_TRY(store_.add(block, clamps_));
  return {};
}

}  // namespace splatpack
