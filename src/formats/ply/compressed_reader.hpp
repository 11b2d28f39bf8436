#pragma once

#include <array>
#include <vector>

#include "core/buffer.hpp"
#include "formats/ply/header.hpp"
#include "splat/sink.hpp"

namespace splatpack::ply {

/// Whether a header is that of PlayCanvas's compressed PLY.
bool isCompressed(const Header& header);

/// Reads a compressed PLY a batch at a time. Its three tables follow each other in the file, so the caller holds the
/// earlier ones and copies each batch's rows of all three into the windows here.
class CompressedReader {
 public:
  enum Table { kChunks, kVertices, kSh, kTableCount };

  /// `header` must outlive the reader.
  Status open(const Header& header);

  uint64_t count() const { return tables_[kVertices]->count; }
  int shDegree() const { return sh_degree_; }
  /// Null for an SH table that is absent or has no properties.
  const Element* element(Table table) const { return tables_[table]; }
  /// Has room for the rows of `PlaneWindow::kCapacity` splats.
  uint8_t* window(Table table) { return windows_[table].data(); }

  /// Commits a batch that starts at a multiple of the window's capacity, to a sink that was just collected.
  void read(size_t splats, SplatSink& sink);

 private:
  static constexpr size_t kChunkValues = 18;
  using Chunk = std::array<float, kChunkValues>;

  Status findSh();
  void decodeVertices(const uint8_t* rows, const Chunk& chunk, Block& block) const;
  void decodeSh(const uint8_t* rows, Block& block) const;

  std::array<const Element*, kTableCount> tables_{};
  std::array<Buffer<uint8_t>, kTableCount> windows_;
  /// Null for the colour bounds that the older form lacks.
  std::array<const Property*, kChunkValues> chunk_values_{};
  std::array<size_t, 4> word_offsets_{};
  std::vector<const Property*> sh_values_;
  int sh_degree_ = 0;
  bool sh_is_in_order_ = true;
};

}  // namespace splatpack::ply
