#include "read/zip_archive.hpp"

#include <algorithm>

#include "core/crc32.hpp"
#include "core/unicode.hpp"
#include "read/decompress.hpp"
#include "read/input_file.hpp"

// Clause numbers are those of PKWARE's APPNOTE.
namespace splatpack {
namespace {

struct Record {
  uint32_t signature;
  size_t bytes;
};
constexpr Record kLocalHeader{0x04034B50, 30};
constexpr Record kDirectoryEntry{0x02014B50, 46};
constexpr Record kEnd{0x06054B50, 22};
constexpr Record kZip64End{0x06064B50, 56};
constexpr Record kZip64Locator{0x07064B50, 20};

/// The bytes from a record on, or none if it is not at that offset.
Bytes recordAt(Bytes archive, uint64_t offset, Record record) {
  const bool fits = offset <= archive.size() && record.bytes <= archive.size() - offset;
  return fits && load<uint32_t>(&archive[offset]) == record.signature ? archive.subspan(offset) : Bytes();
}

Error damagedArchive() { return makeError(code::kInvalidHeader, "The ZIP archive is damaged."); }

std::string normalPath(std::string_view path) {
  std::string normal = lowerCase(path.starts_with("./") ? path.substr(2) : path);
  std::ranges::replace(normal, '\\', '/');
  return normal;
}

/// Clause 4.5.3: replaces each number that is UINT32_MAX with the next value of the ZIP64 extra field.
void widen(std::span<uint64_t> numbers, Bytes extra) {
  while (extra.size() >= 4 && load<uint16_t>(extra.data()) != 1) {
    extra = extra.subspan(std::min<size_t>(extra.size(), 4 + load<uint16_t>(&extra[2])));
  }
  size_t at = 4;
  for (uint64_t& number : numbers) {
    if (number == UINT32_MAX && at + 8 <= extra.size()) number = load<uint64_t>(&extra[std::exchange(at, at + 8)]);
  }
}

}  // namespace

Task<ZipArchive> ZipArchive::open(Buffer<uint8_t> bytes) {
  ZipArchive archive;
  archive.bytes_ = std::move(bytes);
  const Bytes all = archive.bytes_.span();
  // 4.3.14 to 4.3.16. A comment of up to 65,535 bytes may follow the last record.
  uint64_t end = all.size();
  while (recordAt(all, end, kEnd).empty()) {
    if (end == 0 || all.size() - end-- > UINT16_MAX + kEnd.bytes) co_await fail(truncated("its ZIP directory"));
  }
  uint64_t count = load<uint16_t>(&all[end + 10]);
  uint64_t at = load<uint32_t>(&all[end + 16]);
  if (const Bytes locator = recordAt(all, end - kZip64Locator.bytes, kZip64Locator); !locator.empty()) {
    const Bytes end64 = recordAt(all, load<uint64_t>(&locator[8]), kZip64End);
    if (end64.empty()) co_await fail(damagedArchive());
    count = load<uint64_t>(&end64[32]);
    at = load<uint64_t>(&end64[48]);
  }

  while (archive.entries_.size() < count) {
    const Bytes entry = recordAt(all, at, kDirectoryEntry);
    if (entry.empty()) co_await fail(damagedArchive());
    const auto u16 = [&](size_t offset) { return load<uint16_t>(&entry[offset]); };
    const auto u32 = [&](size_t offset) { return load<uint32_t>(&entry[offset]); };
    Bytes rest = entry.subspan(kDirectoryEntry.bytes);
    const Bytes path = co_await takeBytes(rest, u16(28), "its ZIP directory");
    const Bytes extra = co_await takeBytes(rest, u16(30), "its ZIP directory");
    archive.entries_.push_back({normalPath(asText(path)), u16(8), u16(10), u32(16), {u32(24), u32(20), u32(42)}});
    widen(archive.entries_.back().numbers, extra);
    at += kDirectoryEntry.bytes + path.size() + extra.size() + u16(32);
  }
  co_return archive;
}

std::optional<std::string> ZipArchive::findOutermost(std::string_view name) const {
  std::optional<std::string> found;
  for (const Entry& entry : entries_) {
    if (entry.path.substr(entry.path.rfind('/') + 1) != name) continue;
    if (!found || std::ranges::count(entry.path, '/') < std::ranges::count(*found, '/')) found = entry.path;
  }
  return found;
}

Task<Buffer<uint8_t>> ZipArchive::read(std::string path, uint64_t max_bytes) const {
  constexpr uint16_t kStored = 0;
  constexpr uint16_t kDeflated = 8;
  const std::string wanted = normalPath(path);
  // An archive that was appended to has the newer file last.
  const auto entry = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& e) { return e.path == wanted; });
  if (entry == entries_.rend())
    co_await fail(code::kCompanionUnavailable, "The archive lacks the file ", quoteName(path), ".");
  if ((entry->flags & 1) != 0 || (entry->method != kStored && entry->method != kDeflated)) {
    co_await fail(code::kUnsupportedFeature, quoteName(path), " must be stored or deflated, and not encrypted.");
  }
  const uint64_t size = entry->numbers[0];
  if (size > max_bytes) co_await fail(code::kInvalidData, quoteName(path), " has far more bytes than it needs.");
  Bytes rest = recordAt(bytes_.span(), entry->numbers[2], kLocalHeader);
  if (rest.empty()) co_await fail(damagedArchive());
  co_await takeBytes(rest, kLocalHeader.bytes + load<uint16_t>(&rest[26]) + load<uint16_t>(&rest[28]), "a ZIP header");
  const Bytes packed = co_await takeBytes(rest, entry->numbers[1], "a file of the archive");
  Buffer<uint8_t> content;
  if (entry->method == kDeflated) {
    content = co_await inflateUpTo(packed, false, size);
  } else {
    co_await content.allocate(packed.size());
    std::ranges::copy(packed, content.data());
  }
  if (content.size() != size || crc32Of(content.span()) != entry->checksum) {
    co_await fail(code::kDecodeFailed, quoteName(path), " does not match its checksum. The ZIP archive is damaged.");
  }
  co_return content;
}

}  // namespace splatpack
