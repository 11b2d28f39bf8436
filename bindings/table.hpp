#pragma once

#include "raster/subject.hpp"
#include "raster/table.hpp"
#include "scratch.hpp"

// For the modules that hold a scene as floats. js/splat/raster/table.ts is the other side.
namespace splatpack::bindings {

/// Memory for arguments that are arrays.
using Window = Buffer<uint8_t>;

template <typename T, size_t kSize>
void bindArray(const char* name) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    emscripten::value_array<std::array<T, kSize>> array(name);
    (array.element(emscripten::index<kIndex>()), ...);
  }(std::make_index_sequence<kSize>());
}

inline void bindTable() {
  using emscripten::optional_override;
  using raster::SplatTable;
  emscripten::class_<Window>("Window")
      .constructor<>()
      .function("allocate",
                optional_override([](Window& window, uint32_t bytes) { return marshal(window.allocate(bytes)); }))
      .function("address", optional_override([](Window& window) { return addressOf(window.data()); }));
  emscripten::class_<SplatTable>("SplatTable")
      .constructor<>()
      .function("allocate", optional_override([](SplatTable& table, uint32_t count, int sh_degree) {
                  return marshal(table.allocate(count, sh_degree));
                }))
      .function("count", &SplatTable::count)
      .function("shDegree", &SplatTable::shDegree)
      .function("setRows", optional_override([](SplatTable& table, uint32_t first_splat, uint32_t first_field,
                                                uint32_t width, uint32_t address, uint32_t values) {
                  table.setRows(first_splat, first_field, width, at<const float>(address, values));
                }))
      .function("getRows", optional_override([](SplatTable& table, uint32_t first_splat, uint32_t first_field,
                                                uint32_t width, uint32_t address, uint32_t values) {
                  table.getRows(first_splat, first_field, width, at<float>(address, values));
                }))
      .function("hideInvalid", &SplatTable::hideInvalid);
}

struct FoundSubject {
  RawProblem problem;
  std::array<float, 3> centre{};
  float radius = 0;
};

inline FoundSubject subjectOf(const raster::SplatTable& splats) {
  Buffer<raster::Point> storage;
  const auto points = visiblePoints(splats, storage);
  if (!points) return {marshal(points)};
  const raster::Subject subject = findSubject(*points);
  return {{}, subject.centre, subject.radius};
}

inline void bindSubject() {
  bindArray<float, 3>("Three");
  emscripten::value_object<FoundSubject>("Subject")
      .field("problem", &FoundSubject::problem)
      .field("centre", &FoundSubject::centre)
      .field("radius", &FoundSubject::radius);
  emscripten::function("subjectOf", &subjectOf);
}

}  // namespace splatpack::bindings
