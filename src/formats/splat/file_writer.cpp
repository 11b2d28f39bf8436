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
  return {{.name = ".splat", .axes = "RDF", .max_sh_degree = 0}, writeRecords};
}

}  // namespace splatpack::dot_splat
