#include "formats/spz/file_reader.hpp"

#include "formats/spz/reader.hpp"
#include "read/decompress.hpp"

namespace splatpack::spz {
namespace {

class SpzFile final : public SectionedReader {
 public:
  using SectionedReader::SectionedReader;

 private:
  Task<> readHeader() override {
    file_ = co_await request_.file.rest();
    const bool is_gzip = !asText(file_.span()).starts_with("NGSP");
    Buffer<uint8_t> inflated_header;
    if (is_gzip) inflated_header = co_await inflateUpTo(file_.span(), true, kHeaderBytes);
    co_await decoder_.open(is_gzip ? inflated_header.span() : file_.span());
    const Header& header = decoder_.header();
    co_await limitSplats(header.count);
    info_.type = FileType::kSpz;
    info_.variant = static_cast<int>(header.version);
    info_.count = header.count;
    info_.sh_degree = header.sh_degree;
    info_.traits.antialiased = (header.flags & kAntialiased) != 0;
    if (is_gzip) {
      // Allow 16 MiB for extensions, which is far more than any writer uses.
      uint64_t max_bytes = 1 << 24;
      for (size_t i = 0; i < decoder_.windowCount(); ++i) max_bytes += arrayBytes(i);
      file_ = co_await inflateUpTo(file_.span(), true, max_bytes);
    }
    co_await (header.version < 4 ? findArrays() : findStreams());
  }

  uint64_t arrayBytes(size_t index) const { return info_.count * decoder_.stride(index); }

  Task<> findArrays() {
    Bytes rest = file_.span();
    co_await takeBytes(rest, kOldHeaderBytes, "its header");
    for (size_t i = 0; i < decoder_.windowCount(); ++i)
      arrays_.push_back(co_await takeBytes(rest, arrayBytes(i), "its splats"));
    co_await readExtensions(rest);
  }

  Task<> findStreams() {
    const Header& header = decoder_.header();
    Bytes rest = file_.span();
    const Bytes start = co_await takeBytes(rest, header.table_offset, "its extensions");
    co_await readExtensions(start.subspan(std::min(kHeaderBytes, start.size())));
    const Bytes table = co_await takeBytes(rest, header.stream_count * kStreamEntryBytes, "its table of streams");
    co_await decoder_.checkStreams(table);
    // A file with no splats has no streams.
    for (size_t i = 0; i < header.stream_count; ++i) {
      arrays_.push_back(co_await takeBytes(rest, load<uint64_t>(&table[i * kStreamEntryBytes]), "its streams"));
    }
  }

  /// Only the record that names the axes matters.
  Task<> readExtensions(Bytes records) {
    while ((decoder_.header().flags & kHasExtensions) != 0 && !records.empty()) {
      const Bytes head = co_await takeBytes(records, 8, "an extension");
      const Bytes body = co_await takeBytes(records, load<uint32_t>(&head[4]), "an extension");
      if (load<uint32_t>(head.data()) != kAxesExtension) continue;
      const uint32_t number = body.size() == 4 ? load<uint32_t>(body.data()) : UINT32_MAX;
      if (number > kNamedAxes.size())
        co_await fail(code::kInvalidData, "The SPZ's coordinate system extension has an unknown value.");
      info_.traits.axes = number == 0 ? "RUB" : kNamedAxes[number - 1];
      info_.has_stated_axes = true;
    }
  }

  Task<Section> openSection(size_t index) override {
    if (index > 0) co_return Section();
    for (size_t i = 0; decoder_.header().version >= 4 && i < arrays_.size(); ++i) {
      decoded_.push_back(co_await decodeZstd(arrays_[i], arrayBytes(i)));
      arrays_[i] = decoded_.back().span();
    }
    co_return Section{&decoder_, arrays_, {{0, info_.count}}};
  }

  spz::Reader decoder_;
  Buffer<uint8_t> file_;
  /// The file's arrays. In version 4 they stay compressed until the section is opened.
  std::vector<Bytes> arrays_;
  std::vector<Buffer<uint8_t>> decoded_;
};

}  // namespace

std::unique_ptr<FileReader> makeFileReader(FileRequest request) {
  return std::make_unique<SpzFile>(std::move(request));
}

}  // namespace splatpack::spz
