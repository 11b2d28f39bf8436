#include "formats/ksplat/file_reader.hpp"

#include "formats/ksplat/reader.hpp"

namespace splatpack::ksplat {
namespace {

class KsplatFile final : public SectionedReader {
 public:
  using SectionedReader::SectionedReader;

 private:
  Task<> readHeader() override {
    const Buffer<uint8_t> header = co_await request_.file.take(kFileHeaderBytes, "its header");
    co_await decoder_.open(header.span());
    while (decoder_.sections().size() < decoder_.header().section_count) {
      const Buffer<uint8_t> section = co_await request_.file.take(kSectionHeaderBytes, "its section headers");
      co_await decoder_.addSection(section.span());
      info_.count += decoder_.sections().back().count;
      info_.sh_degree = std::max(info_.sh_degree, decoder_.sections().back().sh_degree);
    }
    info_.traits.axes = "RDF";
  }

  Task<SectionedReader::Section> openSection(size_t index) override {
    if (index == decoder_.sections().size()) co_return SectionedReader::Section();
    section_ = decoder_.sections()[index];
    InputFile& file = request_.file;
    lengths_ = co_await file.take(uint64_t{section_.partial_buckets} * sizeof(uint32_t), "a section");
    centres_ = co_await file.take(uint64_t{section_.bucket_count} * section_.bucket_bytes, "a section");
    records_ = co_await file.take(uint64_t{section_.capacity} * section_.record_bytes, "a section");
    co_await decoder_.startSection(index);
    co_return SectionedReader::Section{&decoder_, {records_.span()}, {{0, section_.count}}};
  }

  /// Finds the centre of each record's bucket.
  Status prepareBatch(size_t count) override {
    const auto fill = [](MutableBytes window, Bytes all, size_t offset) {
      const Bytes rest = all.subspan(std::min(offset, all.size()));
      std::ranges::copy(rest.first(std::min(rest.size(), window.size())), window.data());
    };
    for (size_t assigned = 0; decoder_.header().level > 0 && assigned < count;) {
      const size_t bucket = decoder_.bucket();
      if (bucket >= uint64_t{section_.full_buckets} + section_.partial_buckets) {
        return Problem{code::kInvalidData, "",
                       text({"A section's buckets hold fewer than its ", section_.count, " splats."})};
      }
      fill(decoder_.centreWindow(), centres_.span(), bucket * section_.bucket_bytes);
      const size_t partial = bucket - std::min<size_t>(bucket, section_.full_buckets);
      fill(decoder_.lengthWindow(), lengths_.span(), partial * sizeof(uint32_t));
      assigned = decoder_.assignBuckets(assigned, count);
    }
    return {};
  }

  ksplat::Reader decoder_;
  ksplat::Section section_;
  Buffer<uint8_t> lengths_;
  Buffer<uint8_t> centres_;
  Buffer<uint8_t> records_;
};

}  // namespace

std::unique_ptr<FileReader> makeFileReader(FileRequest request) {
  return std::make_unique<KsplatFile>(std::move(request));
}

}  // namespace splatpack::ksplat
