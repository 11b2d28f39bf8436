#pragma once

#include <algorithm>
#include <cstdlib>

#include "splat/windowed_reader.hpp"

// Imitates, for the fuzz targets, what js/splat/formats does around each reader.
namespace splatpack::fuzz {

/// Removes up to `count` bytes from the front.
inline Bytes take(Bytes& input, uint64_t count) {
  const Bytes taken = input.first(static_cast<size_t>(std::min<uint64_t>(count, input.size())));
  input = input.subspan(taken.size());
  return taken;
}

/// Moves up to `count` bytes into a window, and says how many.
inline size_t fill(MutableBytes window, Bytes& input, uint64_t count) {
  const Bytes taken = take(input, std::min<uint64_t>(count, window.size()));
  std::ranges::copy(taken, window.begin());
  return taken.size();
}

/// The input's length chooses the layout, the SH degree and whether the axes are rotated, so that any file can be a
/// seed.
inline void openSink(SplatSink& sink, int sh_degree, size_t choice) {
  const auto layout = static_cast<Layout>(choice % 4);
  const int degree =
      std::min({sh_degree, layout == Layout::kFloats ? kMaxShDegree : kMaxPackedShDegree, choice % 5 == 0 ? 1 : 9});
  if (!sink.open(layout, degree, {})) std::abort();
  if (choice % 7 == 0) (void)sink.setTransform(Similarity({{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}}, 1, {}));
}

/// Reads one batch whose arrays follow each other in the input.
inline void readArrays(WindowedReader& reader, uint64_t declared, Bytes input, SplatSink& sink) {
  const auto count = static_cast<size_t>(std::min<uint64_t>({declared, PlaneWindow::kCapacity, input.size() / 4}));
  for (size_t i = 0; i < reader.windowCount(); ++i) fill(reader.window(i), input, count * reader.stride(i));
  reader.read(count, sink);
  if (sink.collect() != count) std::abort();
}

}  // namespace splatpack::fuzz
