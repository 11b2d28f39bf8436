#include "write/encoder.hpp"

namespace splatpack {

Status Encoder::open(Editor& editor) {
  editor_ = &editor;
  // No type has longer rows than PLY.
  const size_t row_bytes = (18 + shValues(editor.shDegree())) * sizeof(float) + editor.furtherCount() * sizeof(double);
  return bytes_.allocate(kRoomSplats * row_bytes);
}

void Encoder::survey() {
  for (const Block& block : editor_->blocks()) {
    growBounds(block, nullptr, bounds_);
    for (size_t i = 0; i < block.count; ++i) peak_opacity_ = std::max(peak_opacity_, block.opacity[i]);
  }
}

Status Encoder::hold() {
  for (const Block& block : editor_->blocks()) SPLATPACK_TRY(store_.add(block, clamps_));
  return {};
}

}  // namespace splatpack
