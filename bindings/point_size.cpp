// Measures the spacing of a PLY that is a point cloud, which gives its splats their size.
#include "formats/ply/point_size.hpp"

#include "common.hpp"

namespace splatpack::bindings {
namespace {

/// A header that cannot be parsed gives 0, and the reader reports it.
float pointLogScale(const std::string& header, std::string body) {
  const Result<ply::Header> parsed = ply::parseHeader(header);
  const size_t size = body.size();
  body.resize(size + sizeof(uint64_t));
  return parsed ? ply::findPointLogScale(*parsed, {reinterpret_cast<const uint8_t*>(body.data()), size}) : 0;
}

}  // namespace

EMSCRIPTEN_BINDINGS(point_size) {
  emscripten::function("pointLogScale", &pointLogScale);
  emscripten::constant("sampleBytes", ply::kPointSampleBytes);
}

}  // namespace splatpack::bindings
