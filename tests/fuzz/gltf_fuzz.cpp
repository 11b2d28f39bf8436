#include <cstdlib>

#include "gltf/document.hpp"

using namespace splatpack;

namespace {

bool names(int64_t index, size_t size) {
  return index == gltf::kNone || (index >= 0 && static_cast<size_t>(index) < size);
}

/// What JavaScript relies on in a document that has no errors.
bool isSound(const gltf::Document& document) {
  bool sound = true;
  for (const gltf::Resource& buffer : document.buffers.span()) {
    sound = sound && buffer.start >= 0 && static_cast<size_t>(buffer.start + buffer.size) <= document.blob.size();
  }
  for (const gltf::View& view : document.views.span()) {
    sound = sound && view.buffer >= 0 && names(view.buffer, document.buffers.size()) && view.offset >= 0 &&
            view.offset + view.length <= document.buffers[view.buffer].byte_length;
  }
  for (const gltf::Accessor& accessor : document.accessors.span()) {
    for (const int64_t view : {accessor.view, accessor.index_view, accessor.value_view}) {
      sound = sound && names(view, document.views.size());
    }
    if (!sound || accessor.view == gltf::kNone || accessor.count == 0) continue;
    sound = accessor.offset + accessor.stride * (accessor.count - 1) < document.views[accessor.view].length;
  }
  return sound;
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
