#include "write/zip.hpp"

#include "core/byte_string.hpp"
#include "core/crc32.hpp"

// Clause numbers are those of PKWARE's APPNOTE.
namespace splatpack {
namespace {

Result<uint32_t> checksumOf(const Blob& blob) {
  std::vector<uint8_t> window(1 << 16);
  uint32_t checksum = 0;
  for (size_t at = 0; at < blob.size(); at += window.size()) {
    const MutableBytes piece = std::span(window).first(std::min(window.size(), blob.size() - at));
    SPLATPACK_TRY(blob.read(at, piece));
    checksum = crc32Of(piece, checksum);
  }
  return checksum;
}

}  // namespace

Task<Blobs> zipFiles(Context& context, std::span<const std::string> names, Blobs files) {
  constexpr uint16_t kVersion = 20;
  constexpr uint32_t kNoonOfNewYear1980 = 0x00216000;
  Blobs pieces;
  ByteString directory;
  uint32_t offset = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    co_await context.host.pause();
    const uint32_t checksum = co_await checksumOf(*files[i]);
    const size_t size = files[i]->size();
    // What a local header (4.3.7) and an entry of the directory (4.3.12) both have.
    ByteString shared;
    shared.u16(kVersion).u16(0).u16(0).u32(kNoonOfNewYear1980).u32(checksum).u32(size).u32(size);
    shared.u16(names[i].size()).u16(0);
    ByteString header;
    header.u32(0x04034B50).append(shared.bytes()).append(asBytes(names[i]));
    directory.u32(0x02014B50).u16(kVersion).append(shared.bytes()).zeros(10).u32(offset).append(asBytes(names[i]));
    offset += static_cast<uint32_t>(header.size() + size);
    co_await context.append(pieces, header.bytes());
    pieces.push_back(std::move(files[i]));
  }
  // 4.3.16.
  const size_t directory_bytes = directory.size();
  directory.u32(0x06054B50).zeros(4).u16(files.size()).u16(files.size()).u32(directory_bytes).u32(offset).u16(0);
  co_await context.append(pieces, directory.bytes());
  co_return pieces;
}

}  // namespace splatpack
