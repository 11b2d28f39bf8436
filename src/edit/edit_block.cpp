#include "edit/edit_block.hpp"

#include <algorithm>

#include "splat/packed_block.hpp"

namespace splatpack {
namespace {

static_assert(kBlockSplats <= 256, "A byte numbers the splats of a block");

template <typename Values>
void gather(Values& values, std::span<const uint8_t> kept) {
  for (size_t i = 0; i < kept.size(); ++i) values[i] = values[kept[i]];
}

}  // namespace

void EditBlock::widenPositions() {
  if (std::exchange(has_exact_position, true)) return;
  for (size_t axis = 0; axis < 3; ++axis) std::copy_n(position[axis].values, count, exact_position[axis].begin());
}

void EditBlock::keepOnly(std::span<const uint8_t> kept) {
  if (std::exchange(count, kept.size()) == kept.size()) return;
  forEachColumn([&](Column& column) { gather(column, kept); });
  for (size_t axis = 0; axis < 3; ++axis) {
    if (has_exact_position) gather(exact_position[axis], kept);
    if (has_scale) gather(scale[axis], kept);
  }
  for (size_t i = 0; i < count; ++i) {
    if (kept[i] == i) continue;
    // The copy overruns only into the next row, which has already been moved or dropped.
    copyRow(shRow(kept[i]), shValues(sh_degree) * sizeof(float), shRow(i));
    std::copy_n(extraRow(kept[i]), extra_count, extraRow(i));
  }
}

void EditBlock::padSh(int degree) {
  if (degree == sh_degree) return;
  const size_t had = shCoefficients(std::exchange(sh_degree, degree));
  const size_t has = shCoefficients(degree);
  const uint8_t* old_rows = sh_rows;
  const size_t old_stride = sh_stride;
  float* rows = ownShRows();
  // The old rows may lie in the same storage, so the last is widened first.
  for (size_t i = count; i-- > 0;) {
    for (size_t channel = 3; channel-- > 0;) {
      float* values = rows + (3 * i + channel) * has;
      std::memmove(values, old_rows + i * old_stride + channel * had * sizeof(float), had * sizeof(float));
      std::fill(values + had, values + has, 0.0F);
    }
  }
}

}  // namespace splatpack
