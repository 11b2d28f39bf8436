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

/// ZIP holds raw deflate, which is a zlib stream without its header and its checksum (RFC 1950).
Task<Blobs> deflate(Context& context, Blobs file) {
  constexpr size_t kHeaderBytes = 2;
  constexpr size_t kChecksumBytes = 4;
  Blobs stream = co_await context.host.compress(Codec(Codec::kZlib), std::move(file), Progress());
  Buffer<uint8_t> bytes;
  co_await readAll(std::move(stream), bytes);
  Blobs raw;
  co_await context.append(raw, bytes.span().first(bytes.size() - kChecksumBytes).subspan(kHeaderBytes));
  co_return raw;
}

}  // namespace

Task<Blobs> zipFiles(Context& context, std::span<const std::string> names, Blobs files, bool deflates_json) {
  constexpr uint16_t kVersion = 20;
  constexpr uint16_t kStored = 0;
  constexpr uint16_t kDeflated = 8;
  constexpr uint32_t kNoonOfNewYear1980 = 0x00216000;
  Blobs pieces;
  ByteString directory;
  uint32_t offset = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    co_await context.host.pause();
    const uint32_t checksum = co_await checksumOf(*files[i]);
    const size_t size = files[i]->size();
    Blobs packed;
    packed.push_back(std::move(files[i]));
    const bool is_deflated = deflates_json && names[i].ends_with(".json");
    if (is_deflated) packed = co_await deflate(context, std::move(packed));
    const size_t packed_size = totalSize(packed);
    // What a local header (4.3.7) and an entry of the directory (4.3.12) both have.
    ByteString shared;
    shared.u16(kVersion).u16(0).u16(is_deflated ? kDeflated : kStored).u32(kNoonOfNewYear1980);
    shared.u32(checksum).u32(packed_size).u32(size).u16(names[i].size()).u16(0);
    ByteString header;
    header.u32(0x04034B50).append(shared.bytes()).append(asBytes(names[i]));
    directory.u32(0x02014B50).u16(kVersion).append(shared.bytes()).zeros(10).u32(offset).append(asBytes(names[i]));
    offset += static_cast<uint32_t>(header.size() + packed_size);
    co_await context.append(pieces, header.bytes());
    moveAll(std::move(packed), pieces);
  }
  // 4.3.16.
  const size_t directory_bytes = directory.size();
  directory.u32(0x06054B50).zeros(4).u16(files.size()).u16(files.size()).u32(directory_bytes).u32(offset).u16(0);
  co_await context.append(pieces, directory.bytes());
  co_return pieces;
}

}  // namespace splatpack
