#include "formats/glb/file_writer.hpp"

#include "core/byte_string.hpp"
#include "core/json_text.hpp"
#include "formats/glb/container.hpp"
#include "formats/glb/writer.hpp"
#include "scene/comments.hpp"

namespace splatpack::glb {
namespace {

/// An attribute, and its size in four-byte words.
struct Attribute {
  std::string semantic;
  int words;
};

/// Lists the attributes in the order that `writeRows` writes them.
std::vector<Attribute> vertexLayout(int sh_degree) {
  const auto own = [](std::string_view name) { return text({kExtension, ":", name}); };
  std::vector<Attribute> layout{
      {"POSITION", 3}, {own("OPACITY"), 1}, {own("ROTATION"), 4}, {own("SCALE"), 3}, {"COLOR_0", 1}};
  for (int degree = 0; degree <= sh_degree; ++degree) {
    for (int i = 0; i <= 2 * degree; ++i) layout.push_back({own(text({"SH_DEGREE_", degree, "_COEF_", i})), 3});
  }
  return layout;
}

uint64_t vertexBytes(int sh_degree) { return sizeof(float) * (15 + shValues(sh_degree)); }

/// Attributes are interleaved, so that the file can be written as the scene is read.
std::string describeScene(const Scene& scene, const Bounds& bounds) {
  constexpr int kArrayBuffer = 34962;
  const uint64_t count = *scene.count();
  std::vector<JsonObject> accessors;
  JsonObject attributes;
  int offset = 0;
  for (const auto& [semantic, words] : vertexLayout(scene.format.sh_degree)) {
    attributes.add(semantic, accessors.size());
    JsonObject& accessor = accessors.emplace_back().add("bufferView", 0).add("byteOffset", offset).add("count", count);
    if (semantic == "COLOR_0") {
      accessor.add("componentType", kUnsignedByte).add("normalized", true).add("type", "VEC4");
    } else {
      accessor.add("componentType", kFloat).add("type", words == 1 ? "SCALAR" : text({"VEC", words}));
    }
    if (semantic == "POSITION")
      accessor.add("min", JsonText::array(bounds.min)).add("max", JsonText::array(bounds.max));
    offset += 4 * words;
  }

  const auto one = [](const JsonText& value) { return JsonText::arrayOfOne(value); };
  const Traits& traits = scene.traits;
  const JsonObject extension =
      JsonObject().add("kernel", "ellipse").add("colorSpace", traits.linear_color ? kLinearSpace : kSrgbSpace);
  const JsonObject primitive = JsonObject()
                                   .add("mode", 0)
                                   .add("attributes", attributes)
                                   .add("extensions", JsonObject().add(kExtension, extension));
  JsonObject asset = JsonObject().add("version", "2.0").add("generator", "splatpack");
  Traits unstated = traits;
  unstated.linear_color = false;
  std::vector<std::string> comments = markedComments(unstated, "LUF");
  if (traits.antialiased) comments.emplace_back(kAntialiasedMark);
  if (!comments.empty()) asset.add("extras", JsonObject().add("comments", JsonText::array(comments)));
  const JsonObject view = JsonObject()
                              .add("buffer", 0)
                              .add("byteLength", count * offset)
                              .add("byteStride", offset)
                              .add("target", kArrayBuffer);

  JsonObject root;
  root.add("asset", asset).add("extensionsUsed", one(kExtension)).add("scene", 0);
  root.add("scenes", one(JsonObject().add("nodes", one(0)))).add("nodes", one(JsonObject().add("mesh", 0)));
  root.add("meshes", one(JsonObject().add("primitives", one(primitive)))).add("accessors", JsonText::array(accessors));
  root.add("bufferViews", one(view)).add("buffers", one(JsonObject().add("byteLength", count * offset)));
  if (!traits.extras.empty()) root.add("extras", JsonText::raw(traits.extras));
  return JsonText(root).str();
}

Task<> checkFileSize(uint64_t bytes) {
  if (bytes <= UINT32_MAX) co_return;
  const Error error =
      makeError(code::kLimitExceeded, "A GLB must be smaller than 4 GiB, and this one would take ", bytes, " bytes.");
  co_await fail(withHint(error, "maxShDegree", "Lower maxShDegree, or crop the scene."));
}

Task<> writeGlb(Writing& writing) {
  Scene& scene = writing.scene;
  co_await checkFileSize(scene.count().value_or(0) * vertexBytes(scene.format.sh_degree));
  co_await scene.prepass([&] { writing.encoder.measureBounds(); });
  const uint64_t count = co_await writing.nonZeroCount();
  const uint64_t binary_bytes = count * vertexBytes(scene.format.sh_degree);

  const std::string json = describeScene(scene, writing.encoder.bounds());
  const size_t json_bytes = roundUp<size_t>(json.size(), 4);
  const uint64_t size = kHeaderBytes + 2 * kChunkHeaderBytes + json_bytes + binary_bytes;
  co_await checkFileSize(size);
  ByteString head;
  head.u32(kMagic).u32(2).u32(size).u32(json_bytes).u32(kJsonChunk).append(asBytes(json));
  head.padTo(kHeaderBytes + kChunkHeaderBytes + json_bytes, ' ').u32(binary_bytes).u32(kBinaryChunk);
  co_await writing.append(head.bytes());
  co_await writing.appendBatches([&](const Block& block, Clamps& clamps, uint8_t* out) {
    return writeRows(block, scene.traits.linear_color, clamps, out);
  });
}

}  // namespace

FileFormat fileFormat(const WriteOptions& /*options*/) {
  // Viewers draw a glTF's numbers as they are, from +Z, so these axes give the picture that the scene has in other
  // types.
  FileFormat format{{.name = "GLB", .axes = "RUB", .max_sh_degree = 3}, writeGlb};
  format.records_extras = true;
  return format.withMarkedComments();
}

}  // namespace splatpack::glb
