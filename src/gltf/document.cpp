#include "gltf/document.hpp"

#include <algorithm>

#include "gltf/readers.hpp"
#include "gltf/rewriter.hpp"
#include "gltf/uri.hpp"

SPLATPACK_SMALL_CODE_BEGIN

namespace splatpack::gltf {
namespace {

class DocumentReader {
 public:
  explicit DocumentReader(Document& document) : document_(document) {}

  Status parse(Bytes json, uint32_t max_depth) {
    Buffer<uint8_t> copy;
    SPLATPACK_TRY(copy.allocate(json.size()));
    // No URI decodes to more bytes than it takes in the JSON.
    SPLATPACK_TRY(document_.blob.allocate(json.size()));
    Report report{document_.findings};
    return withJson({copy.data(), rewriter_.rewrite(json, copy.span())}, max_depth, report, this,
                    [](void* self, const Json& root) { return static_cast<DocumentReader*>(self)->read(root); });
  }

 private:
  static Status checkVersion(const Json& root) {
    const Json asset = root["asset"];
    if (!asset) return Problem{code::kWrongType, "/asset", "This JSON is not glTF: it has no \"asset\"."};
    const Json version = asset["version"];
    const Json min_version = asset["minVersion"];
    const std::string_view name = version.string();
    const bool too_new = min_version && min_version.string() != "2.0";
    if (too_new || (version && name != "2" && !name.starts_with("2."))) {
      return Problem{
          code::kUnsupportedVersion, too_new ? "/asset/minVersion" : "/asset/version",
          text({"The file needs glTF ", quote(too_new ? min_version.string() : name), "; only 2.0 is read."})};
    }
    if (!version) version.warn(code::kRuleBroken, "is missing");
    return {};
  }

  Resource readUri(const Json& json, decltype(&Json::error) report) {
    Resource resource;
    const std::string_view uri = trim(rewriter_.restore(json.string()));
    if (uri.empty()) {
      if (uri.data() != nullptr) json.warn(code::kRuleBroken, "is empty, and is read as absent");
      return resource;
    }
    const MutableBytes free_bytes = document_.blob.span().subspan(blob_used_);
    std::optional<size_t> size;
    if (isDataUri(uri)) {
      resource.kind = Resource::kEmbedded;
      size = decodeDataUri(uri, free_bytes);
    } else if (uri.size() <= free_bytes.size()) {
      resource.kind = Resource::kExternal;
      const auto breaks_line = [](char character) {
        return character == '\t' || character == '\n' || character == '\r';
      };
      size = std::remove_copy_if(uri.begin(), uri.end(), free_bytes.begin(), breaks_line) - free_bytes.begin();
    }
    if (!size) {
      resource.kind = Resource::kBroken;
      (json.*report)(code::kInvalidProperty, "is not a well-formed data URI", 0, 0);
    }
    resource.start = static_cast<int64_t>(blob_used_);
    resource.size = static_cast<int64_t>(size.value_or(0));
    blob_used_ += size.value_or(0);
    return resource;
  }

  void readBuffer(const Json& json) {
    Resource& buffer = document_.buffers[json.index()] = readUri(json["uri"], &Json::error);
    buffer.byte_length = json.required("byteLength").integer();
    if (buffer.byte_length == kNone) buffer.kind = Resource::kBroken;
  }

  /// Reads what a view and its meshopt extension have in common.
  BufferView readRange(const Json& json) {
    BufferView view;
    view.buffer = json.required("buffer").reference(document_.buffers.size());
    view.offset = json["byteOffset"].integer(0);
    view.length = json.required("byteLength").integer(0);
    return view;
  }

  /// Checks a view against the declared length of a buffer that is never read. Other buffers may be longer than they
  /// declare, so they are checked when they are read.
  void checkDeclaredLength(const Json& json, const BufferView& view) {
    const int64_t available = view.buffer == kNone ? kNone : document_.buffers[view.buffer].byte_length;
    if (available != kNone && view.offset + view.length > available) {
      json.error(code::kBufferTooShort, "reaches byte % of a buffer that has %", view.offset + view.length, available);
    }
  }

  void readView(const Json& json) {
    const size_t errors = json.errorCount();
    BufferView& view = document_.views[json.index()] = readRange(json);
    const Json stride = json["byteStride"];
    view.stride = stride.integer(0);
    if (stride && (view.stride < 4 || view.stride > 252 || view.stride % 4 != 0)) {
      stride.warn(code::kMisaligned, "is %, but should be a multiple of 4 from 4 to 252", view.stride);
    }
    const Json extensions = json["extensions"];
    for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
      const Json meshopt = extensions[name];
      if (!meshopt) continue;
      if (view.compressed != 0) meshopt.error(code::kInvalidProperty, "may not share a view with its EXT form");
      view.compressed = 1;
      document_.features |= kMeshopt;
      readRange(meshopt);
      meshopt.required("count").integer();
      meshopt.required("byteStride").integer();
      meshopt.required("mode").string();
      meshopt["filter"].string();
    }
    if (view.compressed != 0) checkDeclaredLength(json, view);
    view.valid = json.errorCount() == errors;
  }

  void readImage(const Json& json) {
    // A bad image is only a warning, because the geometry does not depend on it.
    Resource& image = document_.images[json.index()] = readUri(json["uri"], &Json::warn);
    image.view = json["bufferView"].reference(document_.views.size());
    json["mimeType"].string();
  }

  Status read(const Json& root) {
    SPLATPACK_TRY(checkVersion(root));
    const Json required = root["extensionsRequired"];
    if (required) document_.features |= kRequiresExtensions;
    for (const Json& names : {required, root["extensionsUsed"]}) {
      names.forEachItem([this](const Json& name) {
        if (name.string() == "KHR_mesh_quantization") document_.features |= kQuantized;
      });
    }
    const Json buffers = root["buffers"];
    const Json views = root["bufferViews"];
    const Json images = root["images"];
    const Json accessors = root["accessors"];
    SPLATPACK_TRY(document_.buffers.allocate(buffers.size()));
    SPLATPACK_TRY(document_.views.allocate(views.size()));
    SPLATPACK_TRY(document_.images.allocate(images.size()));
    SPLATPACK_TRY(document_.accessors.allocate(accessors.size()));
    buffers.forEachItem([this](const Json& json) { readBuffer(json); });
    views.forEachItem([this](const Json& json) { readView(json); });
    images.forEachItem([this](const Json& json) { readImage(json); });
    accessors.forEachItem([this](const Json& json) { readAccessor(json, document_); });
    return checkConsumers(root, document_);
  }

  Document& document_;
  JsonRewriter rewriter_;
  size_t blob_used_ = 0;
};

}  // namespace

Status parseDocument(Bytes json, uint32_t max_depth, Document& document) {
  return DocumentReader(document).parse(json, max_depth);
}

}  // namespace splatpack::gltf

SPLATPACK_SMALL_CODE_END
