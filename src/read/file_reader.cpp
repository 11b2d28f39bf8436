#include "read/file_reader.hpp"

namespace splatpack {

Task<> FileReader::open() {
  co_await readHeader();
  co_await limitSplats(info_.count);
  info_.name = toUtf8(request_.file.path());
  if (request_.options.source_axes) info_.traits.axes = *request_.options.source_axes;
  info_.has_stated_axes |= request_.options.source_axes.has_value();
}

Task<> FileReader::limitSplats(uint64_t count) const {
  if (count > request_.max_splats) co_await fail(tooManySplats(count, request_.max_splats));
}

Task<bool> FileReader::next(const BatchFormat& format, Batch& batch) {
  const int degree = std::min(info_.sh_degree, format.read_sh_degree);
  if (!sink_) co_await sink_.emplace().openForBlocks(degree);
  const bool has_more = co_await commitNext(*sink_);
  batch.unpack({sink_->blocks(), sink_->collectBlocks()}, degree);
  if (!has_more && sink_->invalidCount() > 0) request_.warn(invalidSplats(sink_->invalidCount(), info_.count));
  co_return has_more;
}

Task<bool> SectionedReader::commitNext(SplatSink& sink) {
  while (extent_ == section_.extents.size()) {
    section_ = co_await openSection(next_section_++);
    extent_ = 0;
    if (section_.reader == nullptr) co_return false;
  }
  Extent& extent = section_.extents[extent_];
  const auto count = static_cast<size_t>(std::min<uint64_t>(extent.count, Batch::kCapacity));
  for (size_t i = 0; i < section_.arrays.size(); ++i) {
    const size_t stride = section_.reader->stride(i);
    // The last row of interleaved attributes may lack its padding.
    const Bytes rest = section_.arrays[i].subspan(extent.first * stride);
    std::ranges::copy(rest.first(std::min(rest.size(), count * stride)), section_.reader->window(i).data());
  }
  co_await prepareBatch(count);
  section_.reader->read(count, sink);
  extent = {extent.first + count, extent.count - count};
  extent_ += extent.count == 0;
  co_return true;
}

}  // namespace splatpack
