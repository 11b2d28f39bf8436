#include "write/workbench.hpp"

namespace splatpack {

Status Workbench::open(int sh_degree) {
  SPLATPACK_TRY(editor_.open(sh_degree));
  // No type has longer rows than PLY.
  return bytes_.allocate(kRoomSplats * (18 + shValues(sh_degree)) * sizeof(float));
}

void Workbench::survey(size_t count) {
  editor_.readBlocks(count, [&](const Block& block) {
    growBounds(block, nullptr, bounds_);
    const float* opacities = block.opacity.values;
    peak_opacity_ = std::max(peak_opacity_, *std::max_element(opacities, opacities + block.count));
  });
}

Status Workbench::hold(size_t count) {
  Status status;
  invalid_ += editor_.readBlocks(count, [&](const Block& block) {
    if (status) status = store_.add(block, clamps_);
  });
  return status;
}

}  // namespace splatpack
