#include "core/crc32.hpp"

#include <array>

namespace splatpack {
namespace {

/// Entry `b` of table `k` is the remainder of the byte `b` followed by `k` zero bytes.
using CrcTables = std::array<std::array<uint32_t, 256>, 8>;

/// Not inlined, so that the tables are computed when they are needed and are no part of the download.
[[gnu::noinline]] CrcTables makeCrcTables() {
  CrcTables tables;
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t rest = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) rest = rest >> 1 ^ (rest & 1 ? 0xEDB88320 : 0);
      table[byte] = rest;
    }
  }
  return tables;
}

}  // namespace

uint32_t crc32Of(Bytes bytes, uint32_t before) {
  static const CrcTables tables = makeCrcTables();
  uint32_t crc = ~before;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    const uint64_t eight = load<uint64_t>(bytes.data()) ^ crc;
    crc = 0;
    for (size_t i = 0; i < 8; ++i) crc ^= tables[7 - i][eight >> 8 * i & 255];
  }
  for (const uint8_t byte : bytes) crc = tables[0][(crc ^ byte) & 255] ^ crc >> 8;
  return ~crc;
}

}  // namespace splatpack
