#pragma once

#include "splat/windowed_reader.hpp"

namespace splatpack::dot_splat {

/// Position and linear scale as f32, then colour and opacity, then w, x, y and z, as bytes.
inline constexpr size_t kRecordBytes = 32;

/// Reads antimatter15's .splat, which is nothing but records.
class Reader : public WindowedReader {
 public:
  Status open() { return setWindows(std::array{kRecordBytes}); }

 private:
  void decode(size_t first, Block& block) const override;
};

}  // namespace splatpack::dot_splat
