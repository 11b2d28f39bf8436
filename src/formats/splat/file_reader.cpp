#include "formats/splat/file_reader.hpp"

#include "formats/splat/reader.hpp"

namespace splatpack::dot_splat {
namespace {

class DotSplatFile final : public SectionedReader {
 public:
  using SectionedReader::SectionedReader;

 private:
  Task<> readHeader() override {
    if (request_.file.size() % kRecordBytes != 0) co_await fail(truncated("a record of 32 bytes"));
    info_.count = request_.file.size() / kRecordBytes;
    info_.traits.axes = "RDF";
    co_await decoder_.open();
  }

  /// Each section is one batch, so the whole file is never in memory.
  Task<Section> openSection(size_t /*index*/) override {
    const size_t bytes = co_await request_.file.read(decoder_.window(0).first(Batch::kCapacity * kRecordBytes));
    co_return bytes == 0 ? Section() : Section{&decoder_, {}, {{0, bytes / kRecordBytes}}};
  }

  dot_splat::Reader decoder_;
};

}  // namespace

std::unique_ptr<FileReader> makeFileReader(FileRequest request) {
  return std::make_unique<DotSplatFile>(std::move(request));
}

}  // namespace splatpack::dot_splat
