#include "formats/glb/file_reader.hpp"

#include <set>

#include "formats/glb/container.hpp"
#include "formats/glb/reader.hpp"
#include "read/json.hpp"
#include "scene/comments.hpp"
#include "splat/affine.hpp"
#include "splat/axes.hpp"

namespace splatpack::glb {
namespace {

using Vector = std::array<double, 3>;

/// `p' = linear·p + shift`.
struct Placement {
  Matrix3 linear = kIdentity;
  Vector shift{};
};

Error needsFullLoader(const char* what) {
  return withHint(makeError(code::kUnsupportedFeature, "The native reader does not support a GLB with ", what, "."), "",
                  "Convert it with the npm package instead.");
}

Task<Placement> placementOf(const JsonValue& node, Placement parent) {
  Placement own;
  if (node["matrix"]) {
    const std::vector<double> m = co_await node["matrix"].numbers("matrix", 16);
    own = {{{{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}}}, {m[12], m[13], m[14]}};
  }
  if (node["rotation"]) {
    const std::vector<double> q = co_await node["rotation"].numbers("rotation", 4);
    if (q != std::vector<double>(4)) own.linear = rotationMatrix({q[0], q[1], q[2], q[3]});
  }
  if (node["scale"]) {
    const std::vector<double> s = co_await node["scale"].numbers("scale", 3);
    own.linear = multiply(own.linear, Matrix3{{{s[0], 0, 0}, {0, s[1], 0}, {0, 0, s[2]}}});
  }
  if (node["translation"]) std::ranges::copy(co_await node["translation"].numbers("translation", 3), own.shift.begin());
  const Vector shift = multiply(parent.linear, own.shift);
  for (size_t axis = 0; axis < 3; ++axis) parent.shift[axis] += shift[axis];
  parent.linear = multiply(parent.linear, own.linear);
  co_return parent;
}

class GlbFile final : public SectionedReader {
 public:
  using SectionedReader::SectionedReader;

 private:
  struct Primitive {
    const JsonValue* attributes;
    Placement placement;
    uint64_t count;
    int sh_degree;
  };

  Task<> readHeader() override {
    file_ = co_await request_.file.rest();
    Bytes rest = file_.span();
    co_await takeBytes(rest, kHeaderBytes, "its header");
    while (rest.size() >= kChunkHeaderBytes && binary_.empty()) {
      const Bytes head = co_await takeBytes(rest, kChunkHeaderBytes, "a chunk");
      const Bytes chunk = co_await takeBytes(rest, load<uint32_t>(head.data()), "a chunk");
      if (load<uint32_t>(&head[4]) == kJsonChunk) json_ = co_await JsonValue::parse(chunk);
      if (load<uint32_t>(&head[4]) == kBinaryChunk) binary_ = chunk;
    }
    info_.traits = {
        .axes = "LUF", .comments = json_["asset"]["extras"]["comments"].strings(), .extras = json_["extras"].string};
    for (const std::string& comment : info_.traits.comments) {
      if (comment.starts_with("splatpack axes ") || comment == kAntialiasedMark) applyComment(comment, info_.traits);
    }
    for (const char* part : {"cameras", "animations", "skins"}) {
      if (!json_[part].items.empty()) info_.other_gltf_parts.emplace_back(part);
    }
    if (json_["asset"]["copyright"]) info_.other_gltf_parts.emplace_back("copyright");
    co_await readScene();
    if (primitives_.empty()) co_await fail(code::kWrongType, "The glTF's scene has no ", kExtension, " primitives.");
  }

  Task<> readScene() {
    // If the file has no nodes, read its meshes without any transform.
    for (size_t i = 0; !json_["nodes"] && i < json_["meshes"].items.size(); ++i) co_await addMesh(i, Placement());
    const uint64_t scene = co_await json_["scene"].countOr(0, "scene");
    std::vector<std::pair<const JsonValue*, Placement>> waiting;
    const auto add_nodes = [&](const JsonValue& list, const Placement& parent) {
      for (size_t i = list.items.size(); i-- > 0;) waiting.emplace_back(&list.items[i], parent);
    };
    add_nodes(json_["scenes"].item(scene)["nodes"], Placement());
    for (std::set<uint64_t> seen; !waiting.empty();) {
      const std::pair<const JsonValue*, Placement> next = waiting.back();
      waiting.pop_back();
      const uint64_t index = co_await next.first->count("a node's index");
      if (!seen.insert(index).second) co_await fail(code::kNodeCycle, "Node ", index, " has more than one parent.");
      const JsonValue& node = json_["nodes"].item(index);
      const JsonValue& visible = node["extensions"]["KHR_node_visibility"]["visible"];
      if (visible && visible.number == 0) continue;
      if (node["extensions"]["EXT_mesh_gpu_instancing"]) co_await fail(needsFullLoader("instances"));
      const Placement placement = co_await placementOf(node, next.second);
      if (node["mesh"]) co_await addMesh(co_await node["mesh"].count("a node's mesh"), placement);
      add_nodes(node["children"], placement);
    }
  }

  static std::string attributeName(int degree, int coefficient) {
    return text({kExtension, ":SH_DEGREE_", degree, "_COEF_", coefficient});
  }

  Task<> addMesh(uint64_t mesh, Placement placement) {
    constexpr int kMaxDegree = 4;
    for (const JsonValue& primitive : json_["meshes"].item(mesh)["primitives"].items) {
      const JsonValue& extension = primitive["extensions"][kExtension];
      info_.has_meshes |= !extension;
      if (!extension) continue;
      const JsonValue& attributes = primitive["attributes"];
      if (!attributes[attributeName(0, 0)]) co_await fail(needsFullLoader("an early draft of its extension"));
      if (primitive["indices"]) co_await fail(needsFullLoader("indices"));
      const auto has_degree = [&](int degree) {
        bool has_all = true;
        for (int i = 0; i <= 2 * degree; ++i) has_all &= static_cast<bool>(attributes[attributeName(degree, i)]);
        return has_all;
      };
      int degree = 0;
      while (degree < kMaxDegree && has_degree(degree + 1)) ++degree;
      const uint64_t position = co_await attributes["POSITION"].count("POSITION");
      const uint64_t count = co_await json_["accessors"].item(position)["count"].count("an accessor's count");
      if (primitives_.empty()) info_.traits.linear_color = extension["colorSpace"].string == kLinearSpace;
      primitives_.push_back({&attributes, placement, count, degree});
      info_.count += count;
      info_.sh_degree = std::max(info_.sh_degree, degree);
    }
  }

  /// Copies an attribute of `width` floats for each splat.
  Task<Buffer<float>> readAttribute(const Primitive& primitive, std::string name, uint64_t width) const {
    const JsonValue& accessor = json_["accessors"].item(co_await (*primitive.attributes)[name].count(name));
    if (accessor["componentType"].number != kFloat || accessor["sparse"] || !accessor["bufferView"]) {
      co_await fail(needsFullLoader("quantized, sparse or compressed attributes"));
    }
    const JsonValue& view = json_["bufferViews"].item(co_await accessor["bufferView"].count("bufferView"));
    if (view["extensions"] || view["buffer"].number != 0 || json_["buffers"].item(0)["uri"]) {
      co_await fail(needsFullLoader("compressed or external buffers"));
    }
    const std::string type = width == 1 ? "SCALAR" : text({"VEC", width});
    if (accessor["type"].string != type || accessor["count"].number != static_cast<double>(primitive.count)) {
      co_await fail(
          badProperty(accessor, name, "of the type that the extension specifies, with one value for each splat"));
    }
    Bytes rest = binary_;
    co_await takeBytes(rest, co_await view["byteOffset"].countOr(0, "byteOffset"), "a buffer view");
    Bytes rows = co_await takeBytes(rest, co_await view["byteLength"].count("byteLength"), "a buffer view");
    co_await takeBytes(rows, co_await accessor["byteOffset"].countOr(0, "byteOffset"), "an accessor");
    const uint64_t bytes = width * sizeof(float);
    const uint64_t stride = co_await view["byteStride"].countOr(bytes, "byteStride");
    if (stride < bytes || (primitive.count > 0 && (primitive.count - 1) * stride + bytes > rows.size())) {
      co_await fail(code::kViewTooShort, "The buffer view of ", name, " is too short.");
    }
    Buffer<float> values;
    co_await values.allocate(primitive.count * width);
    for (size_t i = 0; i < primitive.count; ++i) std::memcpy(&values[i * width], &rows[i * stride], bytes);
    co_return values;
  }

  Task<Section> openSection(size_t index) override {
    Section section;
    if (index == primitives_.size()) co_return section;
    const Primitive& primitive = primitives_[index];
    const auto own = [](const char* name) { return text({kExtension, ":", name}); };
    std::vector<std::pair<std::string, uint64_t>> wanted{
        {"POSITION", 3}, {own("ROTATION"), 4}, {own("SCALE"), 3}, {attributeName(0, 0), 3}, {own("OPACITY"), 1}};
    for (int degree = 1; degree <= primitive.sh_degree; ++degree) {
      for (int i = 0; i <= 2 * degree; ++i) wanted.emplace_back(attributeName(degree, i), 3);
    }
    arrays_.clear();
    for (const auto& attribute : wanted) {
      arrays_.push_back(co_await readAttribute(primitive, attribute.first, attribute.second));
      section.arrays.push_back(asBytes(arrays_.back().span()));
    }
    if (std::ranges::any_of(arrays_[glb::Reader::kScale].span(), [](float scale) { return scale < 0; })) {
      co_await fail(needsFullLoader("the logarithmic scales of an early draft"));
    }
    const AttributeEncoding encoding{.sh_degree = primitive.sh_degree};
    co_await decoder_.open(encoding);
    const Placement& placement = primitive.placement;
    const bool moves = placement.linear != kIdentity || placement.shift != Vector{};
    decoder_.setEdit(moves ? std::make_unique<Affine>(placement.linear, placement.shift) : nullptr);
    section.reader = &decoder_;
    section.extents.push_back({0, primitive.count});
    co_return section;
  }

  Buffer<uint8_t> file_;
  JsonValue json_;
  Bytes binary_;
  std::vector<Primitive> primitives_;
  std::vector<Buffer<float>> arrays_;
  glb::Reader decoder_;
};

}  // namespace

std::unique_ptr<FileReader> makeFileReader(FileRequest request) {
  return std::make_unique<GlbFile>(std::move(request));
}

}  // namespace splatpack::glb
