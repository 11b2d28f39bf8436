#include "formats/splat/file_writer.hpp"

#include "formats/splat/writer.hpp"

namespace splatpack::dot_splat {
namespace {

Task<> writeRecords(Writing& writing) {
  co_await writing.appendBatches(writeRows);
  co_await writing.nonZeroCount();
}

}  // namespace

FileFormat fileFormat(const WriteOptions& /*options*/) {
  FileFormat format{
      {.name = ".splat", .axes = "RDF", .max_sh_degree = 0, .keeps_linear_color = false, .keeps_antialiasing = false},
      writeRecords};
  format.color_range = {0, 1};
  return format;
}

}  // namespace splatpack::dot_splat
