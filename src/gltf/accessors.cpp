#include <algorithm>

#include "accessor/component.hpp"
#include "core/checked.hpp"
#include "gltf/readers.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::gltf {
namespace {

using accessor::componentBytes;

/// How elements lie in a view.
struct ElementLayout {
  int64_t alignment = 1;
  /// The bytes from an element's first to its last. This excludes the padding after a matrix's last column, which may
  /// be missing.
  int64_t extent = 0;
  /// The distance from one element to the next, when they are tightly packed.
  int64_t step = 0;
};

ElementLayout layoutOf(const Accessor& row) {
  const int64_t size = componentBytes(row.component_type);
  const int64_t column = row.rows * size;
  const int64_t padded = row.columns > 1 ? roundUp<int64_t>(column, 4) : column;
  return {size, padded * (row.columns - 1) + column, padded * row.columns};
}

/// Checks that `count` elements fit the view that `json` names. False if that view cannot be read.
bool checkFit(const Json& json, const BufferView& view, int64_t offset, int64_t count, const ElementLayout& layout) {
  if (view.valid == 0) return false;
  if (offset % layout.alignment != 0 || view.offset % layout.alignment != 0) {
    json.warn(code::kMisaligned, "is not aligned to its %-byte components", layout.alignment);
  }
  const uint64_t span = count == 0 ? 0 : checkedAdd(checkedMultiply(layout.step, count - 1), layout.extent);
  const auto end = static_cast<int64_t>(std::min<uint64_t>(checkedAdd(offset, span), INT64_MAX));
  if (end > view.length) json.error(code::kViewTooShort, "needs % bytes of a view that has %", end, view.length);
  return true;
}

/// Reads the view and offset of sparse indices or values, which are always tightly packed.
bool readSparsePart(const Json& json, const Document& document, int64_t count, const ElementLayout& layout,
                    int64_t& view_index, int64_t& offset) {
  const Json view = json.required("bufferView");
  view_index = view.reference(document.views.size());
  offset = json["byteOffset"].integer(0);
  if (view_index == kNone || layout.alignment == 0) return false;
  if (document.views[view_index].stride != 0) view.warn(code::kRuleBroken, "has a byteStride, which is ignored");
  return checkFit(json, document.views[view_index], offset, count, layout);
}

bool readSparse(const Json& json, Accessor& row, Document& document) {
  const Json count = json.required("count");
  row.sparse_count = count.integer();
  if (row.sparse_count == 0) {
    count.warn(code::kRuleBroken, "is 0, so nothing is replaced");
    return true;
  }
  if (row.sparse_count == kNone) row.sparse_count = 0;
  if (row.sparse_count > row.count) {
    count.error(code::kInvalidProperty, "is %, more than the accessor's count of %", row.sparse_count, row.count);
  }
  document.features |= kSparse;

  const Json indices = json.required("indices");
  const Json type = indices["componentType"];
  row.index_type = type.integer();
  if (indices && !type) {
    type.error(code::kMissingIndexType, "is missing, so the size of a sparse index is unknown");
  } else if (row.index_type != kNone && !accessor::isIndexType(row.index_type)) {
    type.error(code::kUnsupportedIndexType, "is %; indices are 5121, 5123 or 5125", row.index_type);
  }
  const int64_t size = accessor::isIndexType(row.index_type) ? componentBytes(row.index_type) : 0;
  const bool has_indices =
      readSparsePart(indices, document, row.sparse_count, {size, size, size}, row.index_view, row.index_offset);
  return readSparsePart(json.required("values"), document, row.sparse_count, layoutOf(row), row.value_view,
                        row.value_offset) &&
         has_indices;
}

void readFormat(const Json& json, Accessor& row) {
  const Json component = json.required("componentType");
  row.component_type = component.integer();
  if (row.component_type != kNone && componentBytes(row.component_type) == 0) {
    component.error(code::kUnsupportedComponentType, "is %; glTF has 5120 to 5123, 5125 and 5126", row.component_type);
  }
  const Json type = json.required("type");
  const int64_t shape = type.choice("SCALAR VEC2 VEC3 VEC4 MAT2 MAT3 MAT4");
  if (shape == kNone && !type.string().empty()) {
    type.error(code::kUnsupportedElementType, "is $; glTF has SCALAR, VEC2 to VEC4 and MAT2 to MAT4");
  } else if (shape == kNone && type) {
    type.error(code::kInvalidProperty, "is empty");
  }
  row.rows = shape < 4 ? std::max<int64_t>(shape, 0) + 1 : shape - 2;
  row.columns = shape < 4 ? 1 : row.rows;

  const Json normalized = json["normalized"];
  row.normalized = normalized.boolean();
  if (row.normalized != 0 && componentBytes(row.component_type) == 4) {
    normalized.warn(code::kRuleBroken, "is ignored on 32-bit components");
    row.normalized = 0;
  }
  row.has_bounds = 1;
  for (const char* name : {"min", "max"}) {
    const Json bound = json[name];
    if (bound.countNumbers() == row.rows * row.columns) continue;
    row.has_bounds = 0;
    if (bound && shape != kNone) bound.warn(code::kRuleBroken, "should hold % numbers", row.rows * row.columns);
  }
}

bool readBase(const Json& json, Accessor& row, const Document& document) {
  const Json view = json["bufferView"];
  const Json offset = json["byteOffset"];
  row.view = view.reference(document.views.size());
  row.offset = offset.integer(0);
  if (offset && !view) offset.warn(code::kRuleBroken, "is ignored without a bufferView");
  ElementLayout layout = layoutOf(row);
  if (row.view == kNone || layout.alignment == 0) return true;

  if (row.columns > 1 && row.offset % 4 != 0) offset.warn(code::kMisaligned, "should be a multiple of 4 for a matrix");
  const int64_t stride = document.views[row.view].stride;
  if (stride != 0 && stride < layout.step) {
    json.error(code::kInvalidProperty, "has %-byte elements, in a view whose byteStride is %", layout.step, stride);
  }
  row.stride = layout.step = std::max(layout.step, stride);
  return checkFit(json, document.views[row.view], row.offset, row.count, layout);
}

}  // namespace

void readAccessor(const Json& json, Document& document) {
  const size_t errors = json.errorCount();
  Accessor& row = document.accessors[json.index()] = {};
  readFormat(json, row);
  const Json count = json.required("count");
  row.count = count.integer();
  if (row.count == 0) count.warn(code::kRuleBroken, "is 0");
  row.count = std::max<int64_t>(row.count, 0);
  bool readable = readBase(json, row, document);
  if (const Json sparse = json["sparse"]) readable = readSparse(sparse, row, document) && readable;
  row.valid = readable && json.errorCount() == errors;
}

}  // namespace splatpack::gltf

SPLATPACK_SMALL_CODE_END
