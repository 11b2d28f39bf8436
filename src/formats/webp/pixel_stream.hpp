#pragma once

#include <array>
#include <vector>

#include "formats/webp/prefix_code.hpp"

namespace splatpack::webp {

inline constexpr uint32_t kLiterals = 256;
inline constexpr uint32_t kLengthSymbols = 24;
inline constexpr uint32_t kDistanceSymbols = 40;
inline constexpr size_t kLongestCopy = 4096;
inline constexpr uint32_t kCacheMultiplier = 0x1E35A7BD;

/// Bounds what one image may hold in tile maps and prefix codes: the format lets a few bytes ask for 200 MiB of them.
/// With the history of pixels, the heap then stays under 32 MiB.
class TableBudget {
 public:
  Status spend(size_t bytes) {
    if (bytes > left_) {
      return Problem{code::kLimitExceeded, "", "The WebP image needs more than 16 MiB for its tiles and prefix codes."};
    }
    left_ -= bytes;
    return {};
  }

 private:
  size_t left_ = 16 << 20;
};

/// An image with one ARGB pixel for each square tile of another.
struct TileImage {
  uint32_t tile_bits = 0;
  uint32_t width = 0;
  /// The pixels, row by row, followed by some zeros.
  Buffer<uint32_t> pixels;

  /// Reads the size of a tile, and then the pixels for an image of this size.
  Status read(BitReader& reader, TableBudget& budget, uint32_t full_width, uint32_t full_height);
  /// Reads an image that has no tiles of its own.
  Status readPixels(BitReader& reader, TableBudget& budget, uint32_t columns, uint32_t rows);
  /// The tiles that the other image's row `y` crosses.
  const uint32_t* row(uint32_t y) const { return pixels.data() + size_t{y >> tile_bits} * width; }
};

constexpr uint32_t tilesAcross(uint32_t pixels, uint32_t tile_bits) { return ((pixels - 1) >> tile_bits) + 1; }

/// Decodes entropy-coded ARGB pixels row by row. Of the main image, it keeps only the pixels that a later backward
/// reference can reach.
class PixelStream {
 public:
  /// Only the main image may switch codes from tile to tile.
  Status open(BitReader& reader, TableBudget& budget, uint32_t width, uint32_t height, bool is_main);

  /// Returns the next row, which is valid until the next call, or null if the data is damaged.
  const uint32_t* nextRow(BitReader& reader);

  /// Returns all the pixels. Call it after the last row, and not for the main image.
  Buffer<uint32_t> takePixels() { return std::move(history_); }

 private:
  /// The green code also encodes the lengths of backward references, and the slots of the colour cache.
  enum Code { kGreen, kRed, kBlue, kAlpha, kDistance, kCodeCount };
  using Group = std::array<PrefixCode, kCodeCount>;

  static constexpr uint32_t kMaxCacheBits = 11;

  Status readGroups(BitReader& reader, TableBudget& budget, size_t count, size_t cache_slots);
  /// Decodes pixels up to `end`. A backward reference may run past it.
  bool decodeRun(BitCursor& shared_cursor, const Group& group, size_t end);
  bool copy(BitCursor& cursor, const Group& group, uint32_t length_symbol);

  uint32_t width_ = 0;
  uint32_t y_ = 0;
  TileImage group_tiles_;
  std::vector<Group> groups_;

  Buffer<uint32_t> history_;
  /// Places in `history_`: the row's start, the end of what is decoded, and the end of the image.
  size_t row_ = 0;
  size_t decoded_ = 0;
  size_t end_ = 0;

  uint32_t cache_shift_ = 0;
  Buffer<uint32_t> cache_;
};

}  // namespace splatpack::webp
