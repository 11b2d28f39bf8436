#include <algorithm>
#include <cstdlib>

#include "accessor/component.hpp"
#include "gltf/document.hpp"

using namespace splatpack;

namespace {

bool names(int64_t index, size_t size) { return index >= 0 && static_cast<size_t>(index) < size; }

bool isSound(const gltf::Resource& resource, const gltf::Document& document) {
  return resource.start >= 0 && static_cast<size_t>(resource.start + resource.size) <= document.blob.size() &&
         (resource.view == gltf::kNone || names(resource.view, document.views.size()));
}

bool isSound(const gltf::BufferView& view, const gltf::Document& document) {
  return view.valid != 0 && names(view.buffer, document.buffers.size()) && view.offset >= 0 && view.length >= 0 &&
         (view.compressed == 0 || view.offset + view.length <= document.buffers[view.buffer].byte_length);
}

bool isSound(const gltf::Accessor& row, const gltf::Document& document) {
  const auto fits = [&](int64_t view, int64_t offset, int64_t count, int64_t stride, int64_t size) {
    if (!names(view, document.views.size()) || size == 0 || stride < size) return false;
    const int64_t available = document.views[view].length - offset - size;
    return count == 0 || (available >= 0 && available / stride >= count - 1);
  };
  const int64_t size = row.rows * row.columns * accessor::componentBytes(row.component_type);
  const int64_t index_size = accessor::componentBytes(row.index_type);
  return row.valid != 0 && (row.indexed == gltf::kNone || names(row.indexed, document.accessors.size())) &&
         (row.view == gltf::kNone || fits(row.view, row.offset, row.count, row.stride, size)) &&
         (row.sparse_count == 0 || (row.sparse_count <= row.count &&
                                    fits(row.index_view, row.index_offset, row.sparse_count, index_size, index_size) &&
                                    fits(row.value_view, row.value_offset, row.sparse_count, size, size)));
}

/// What JavaScript relies on in a document that has no errors.
bool isSound(const gltf::Document& document) {
  const auto all = [&](const auto& table) {
    return std::ranges::all_of(table.span(), [&](const auto& row) { return isSound(row, document); });
  };
  return all(document.buffers) && all(document.images) && all(document.views) && all(document.accessors);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  gltf::Document document;
  if (!gltf::parseDocument({data, size}, 256, document)) return 0;
  for (const gltf::Finding& finding : document.findings) {
    if (finding.is_error) return 0;
  }
  if (!isSound(document)) std::abort();
  return 0;
}
