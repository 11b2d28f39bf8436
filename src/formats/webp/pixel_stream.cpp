#include "formats/webp/pixel_stream.hpp"

#include <tuple>

namespace splatpack::webp {
namespace {

constexpr size_t kFarthestCopy = 1 << 20;
/// A literal pixel takes at most four codes of 15 bits. A backward reference takes less.
constexpr size_t kMaxBytesPerPixel = 8;

struct Offset {
  int8_t left, up;
};

/// The first distances name the pixels nearby: nearest first, then highest, then the one on the left.
constexpr auto kNearby = [] {
  std::array<Offset, 120> offsets{};
  size_t count = 0;
  for (int8_t up = 0; up <= 7; ++up) {
    for (int8_t left = up == 0 ? 1 : -7; left <= 8; ++left) offsets[count++] = {left, up};
  }
  std::ranges::sort(offsets, {}, [](Offset o) { return std::tuple(o.left * o.left + o.up * o.up, -o.up, -o.left); });
  return offsets;
}();

/// Reads a length or a distance. The symbol gives its top two bits, and the other bits follow uncoded.
uint32_t readMagnitude(BitCursor& cursor, uint32_t symbol) {
  if (symbol < 4) return symbol + 1;
  const uint32_t extra_bits = (symbol - 2) >> 1;
  return ((2 + (symbol & 1)) << extra_bits) + cursor.read(extra_bits) + 1;
}

uint32_t groupOf(uint32_t tile) { return (tile >> 8) & 0xFFFF; }

}  // namespace

Status TileImage::read(BitReader& reader, TableBudget& budget, uint32_t full_width, uint32_t full_height) {
  tile_bits = 2 + reader.read(3);
  return readPixels(reader, budget, tilesAcross(full_width, tile_bits), tilesAcross(full_height, tile_bits));
}

Status TileImage::readPixels(BitReader& reader, TableBudget& budget, uint32_t columns, uint32_t rows) {
  width = columns;
  SPLATPACK_TRY(budget.spend(sizeof(uint32_t) * columns * rows));
  PixelStream stream;
  SPLATPACK_TRY(stream.open(reader, budget, columns, rows, false));
  for (size_t y = 0; y < rows; ++y) {
    if (stream.nextRow(reader) == nullptr) return damaged();
  }
  pixels = stream.takePixels();
  // Reserve enough for the few bits that say what comes next.
  return reader.reserve(kMaxBytesPerPixel) ? Status{} : damaged();
}

Status PixelStream::open(BitReader& reader, TableBudget& budget, uint32_t width, uint32_t height, bool is_main) {
  width_ = width;
  end_ = size_t{width} * height;
  const bool has_cache = reader.read(1) != 0;
  // If the image has no colour cache, pixels still go into a two-slot cache that is never read. That is faster than a
  // test for each pixel.
  const uint32_t cache_bits = has_cache ? reader.read(4) : 1;
  if (cache_bits < 1 || cache_bits > kMaxCacheBits) return damaged();
  cache_shift_ = 32 - cache_bits;
  SPLATPACK_TRY(cache_.allocate(1U << cache_bits));

  uint32_t group_count = 1;
  if (is_main && reader.read(1) != 0) {
    SPLATPACK_TRY(group_tiles_.read(reader, budget, width, height));
    for (const uint32_t tile : group_tiles_.pixels.span()) group_count = std::max(group_count, groupOf(tile) + 1);
  }
  SPLATPACK_TRY(readGroups(reader, budget, group_count, has_cache ? cache_.size() : 0));
  return history_.allocate((is_main ? std::min(end_, 2 * kFarthestCopy) : end_) + width + kLongestCopy);
}

Status PixelStream::readGroups(BitReader& reader, TableBudget& budget, size_t count, size_t cache_slots) {
  // A large table pays off only if it decodes many pixels, and it shares the CPU's cache with the tables of the other
  // groups.
  const uint32_t table_bits = end_ / count < 2048 || count > 512 ? 8 : count > 8 ? 10 : PrefixCode::kMaxTableBits;
  const size_t green_symbols = kLiterals + kLengthSymbols + cache_slots;
  const std::array<size_t, kCodeCount> symbols{green_symbols, kLiterals, kLiterals, kLiterals, kDistanceSymbols};
  SPLATPACK_TRY(budget.spend(count * sizeof(Group)));
  groups_.resize(count);
  for (Group& group : groups_) {
    for (size_t i = 0; i < kCodeCount; ++i) {
      SPLATPACK_TRY(group[i].read(reader, symbols[i], table_bits));
      SPLATPACK_TRY(budget.spend(group[i].heapBytes()));
    }
  }
  return {};
}

bool PixelStream::copy(BitCursor& cursor, const Group& group, uint32_t length_symbol) {
  const size_t length = readMagnitude(cursor, length_symbol);
  size_t distance = readMagnitude(cursor, group[kDistance].table().next(cursor));
  if (distance > kNearby.size()) {
    distance -= kNearby.size();
  } else {
    const auto [left, up] = kNearby[distance - 1];
    distance = std::max(1, left + up * static_cast<int>(width_));
  }
  if (distance > decoded_ || length > end_ - decoded_) return false;
  uint32_t* const cache = cache_.data();
  const uint32_t shift = cache_shift_;
  uint32_t* out = &history_[decoded_];
  for (const uint32_t* end = out + length; out < end; ++out) {
    const uint32_t pixel = *out = *(out - distance);
    cache[(pixel * kCacheMultiplier) >> shift] = pixel;
  }
  decoded_ += length;
  return true;
}

bool PixelStream::decodeRun(BitCursor& shared_cursor, const Group& group, size_t end) {
  BitCursor cursor = shared_cursor;
  const PrefixCode::Table green = group[kGreen].table(), red = group[kRed].table(), blue = group[kBlue].table(),
                          alpha = group[kAlpha].table();
  // Alpha is mostly constant, and then needs no look-up.
  const uint32_t only_alpha = alpha.mask == 0 ? alpha.next(cursor) : 0;
  uint32_t* const cache = cache_.data();
  const uint32_t shift = cache_shift_;
  uint32_t* out = &history_[decoded_];
  for (const uint32_t* stop = &history_[end]; out < stop;) {
    uint64_t ahead = cursor.peek();
    const uint32_t symbol = green.next(cursor, ahead);
    uint32_t pixel = 0;
    if (symbol < kLiterals) [[likely]] {
      pixel = symbol << 8 | red.next(cursor, ahead) << 16;
      pixel |= blue.next(cursor, ahead);
      pixel |= (alpha.mask == 0 ? only_alpha : alpha.next(cursor, ahead)) << 24;
    } else if (symbol >= kLiterals + kLengthSymbols) {
      pixel = cache[symbol - (kLiterals + kLengthSymbols)];
    } else {
      decoded_ = out - history_.data();
      shared_cursor = cursor;
      if (!copy(shared_cursor, group, symbol - kLiterals)) return false;
      cursor = shared_cursor;
      out = &history_[decoded_];
      continue;
    }
    *out++ = cache[(pixel * kCacheMultiplier) >> shift] = pixel;
  }
  decoded_ = out - history_.data();
  shared_cursor = cursor;
  return true;
}

const uint32_t* PixelStream::nextRow(BitReader& reader) {
  if (row_ + width_ + kLongestCopy > history_.size()) {
    const size_t dropped = row_ - kFarthestCopy;
    std::copy(&history_[dropped], &history_[decoded_], history_.data());
    row_ -= dropped;
    decoded_ -= dropped;
    end_ -= dropped;
  }
  if (!reader.reserve(width_ * kMaxBytesPerPixel)) return nullptr;
  const size_t row_end = row_ + width_;
  if (groups_.size() == 1 && decoded_ < row_end && !decodeRun(reader, groups_[0], row_end)) return nullptr;
  while (decoded_ < row_end) {
    const uint32_t* tiles = group_tiles_.row(y_);
    const size_t tile = (decoded_ - row_) >> group_tiles_.tile_bits;
    const size_t tile_end = row_ + ((tile + 1) << group_tiles_.tile_bits);
    if (!decodeRun(reader, groups_[groupOf(tiles[tile])], std::min(row_end, tile_end))) return nullptr;
  }
  ++y_;
  row_ = row_end;
  return &history_[row_end - width_];
}

}  // namespace splatpack::webp
