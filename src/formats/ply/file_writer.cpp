#include "formats/ply/file_writer.hpp"

#include "formats/ply/comment_escapes.hpp"
#include "formats/ply/compressed_writer.hpp"
#include "formats/ply/plain_writer.hpp"
#include "scene/comments.hpp"

namespace splatpack::ply {
namespace {

class HeaderText {
 public:
  /// With no traits, it has no comments.
  explicit HeaderText(const Traits* traits) {
    if (traits == nullptr) return;
    for (const std::string& comment : markedComments(*traits)) text_ += "comment " + escapeComment(comment) + '\n';
    if (traits->antialiased) text_ += text({"comment ", kAntialiasedMark, "\n"});
  }

  void addElement(const char* name, uint64_t rows) { text_ += text({"element ", name, " ", rows, "\n"}); }

  /// Spaces separate the names.
  void addProperties(Type type, std::string_view names) {
    constexpr const char* kWords[] = {"", "char", "uchar", "short", "ushort", "int", "uint", "float", "double"};
    for (size_t first = 0, end = 0; first < names.size(); first = end + 1) {
      end = std::min(names.size(), names.find(' ', first));
      text_ += text({"property ", kWords[static_cast<size_t>(type)], " ", names.substr(first, end - first), "\n"});
    }
  }

  void addSh(Type type, int degree) {
    for (size_t i = 0; i < shValues(degree); ++i) addProperties(type, text({"f_rest_", i}));
  }

  Bytes finish() { return asBytes(text_ += "end_header\n"); }

 private:
  std::string text_ = "ply\nformat binary_little_endian 1.0\n";
};

/// Whether an input is a PLY with `opacity_linear`, or a SOG of version 3. A streamed SOG has a version and no type.
bool isMadeForHighOpacity(const InputInfo& info) {
  return info.has_linear_opacity || (info.variant == 3 && info.type.value_or(FileType::kSog) == FileType::kSog);
}

Task<> writePlain(Writing& writing) {
  // A file is written as it is read, so unless it is made for opacities above 1, only its start is searched for one.
  constexpr uint64_t kPrepassSplats = 65536;
  Scene& scene = writing.scene;
  const bool is_inria = writing.options.inria_layout;
  std::optional<bool> linear_opacity = is_inria ? false : writing.options.linear_opacity;
  if (!linear_opacity && !scene.may_exceed_full_opacity) linear_opacity = false;
  const uint64_t enough = scene.inputs.any(isMadeForHighOpacity) ? UINT64_MAX : kPrepassSplats;
  if (!scene.count() || !linear_opacity) co_await scene.prepass([] {}, enough);
  const bool is_linear = linear_opacity.value_or(scene.peakOpacity() > 1);
  if (is_linear) scene.max_opacity = kInfinity;
  const bool is_flat = scene.has_two_scales && !is_inria;

  HeaderText header(is_inria ? nullptr : &scene.traits);
  RowWriter rows(is_linear);
  if (scene.keeps_doubles) rows.writeDoubles(scene.shift());
  if (is_flat) rows.omitThirdScale();
  header.addElement("vertex", *scene.count());
  header.addProperties(scene.keeps_doubles ? Type::kF64 : Type::kF32, "x y z");
  header.addProperties(Type::kF32, "nx ny nz f_dc_0 f_dc_1 f_dc_2");
  header.addSh(Type::kF32, scene.format.sh_degree);
  header.addProperties(Type::kF32, is_flat ? "opacity scale_0 scale_1" : "opacity scale_0 scale_1 scale_2");
  header.addProperties(Type::kF32, "rot_0 rot_1 rot_2 rot_3");
  if (is_linear) header.addProperties(Type::kF32, "opacity_linear");
  for (size_t i = 0; !is_inria && i < scene.format.columns.size(); ++i) {
    header.addProperties(scene.format.columns[i].type, scene.format.columns[i].name);
    rows.addColumn(scene.format.columns[i].type);
  }
  co_await writing.append(header.finish());
  co_await writing.appendBatches(
      [&](const EditBlock& block, Clamps& clamps, uint8_t* out) { return rows.write(block, clamps, out); });
}

Task<> writeCompressed(Writing& writing) {
  co_await writing.hold(kCompressedLimits, "A compressed PLY");
  const SplatStore& store = writing.encoder.store();
  CompressedWriter writer;
  co_await writer.open(store);

  HeaderText header(&writing.scene.traits);
  header.addElement("chunk", roundUp(store.count(), kBlockSplats) / kBlockSplats);
  header.addProperties(Type::kF32, "min_x min_y min_z max_x max_y max_z");
  header.addProperties(Type::kF32, "min_scale_x min_scale_y min_scale_z max_scale_x max_scale_y max_scale_z");
  header.addProperties(Type::kF32, "min_r min_g min_b max_r max_g max_b");
  header.addElement("vertex", store.count());
  header.addProperties(Type::kU32, "packed_position packed_rotation packed_scale packed_color");
  if (store.shDegree() > 0) header.addElement("sh", store.count());
  header.addSh(Type::kU8, store.shDegree());
  co_await writing.append(header.finish());

  const int tables = store.shDegree() > 0 ? 3 : 2;
  for (int table = 0; table < tables; ++table) {
    co_await writing.appendHeld(writing.progress.part(1, tables), [&](size_t first, size_t count, uint8_t* out) {
      return writer.write(static_cast<CompressedWriter::Table>(table), first, count, writing.encoder.drift(), out);
    });
  }
  // The range is that of the worst run of 256 splats, so the rest of the scene does not suffer.
  const std::optional<Error> coarse = describeCoarseBytes(
      writer.colorRange(), "A compressed PLY holds the colours of 256 neighbours",
      {"", "Drop the splats with extreme colours with a filter on red, green or blue, or write SOG or PLY."});
  if (coarse) writing.context.host.warn(*coarse);
}

}  // namespace

FileFormat plainFormat(const WriteOptions& options) {
  if (options.inria_layout) {
    return {{.name = "A PLY in the INRIA layout",
             .axes = "RDF",
             .max_sh_degree = 3,
             .min_sh_degree = 3,
             .keeps_linear_color = false,
             .keeps_antialiasing = false},
            writePlain};
  }
  FileFormat format{{.name = "PLY", .axes = "RDF", .keeps_columns = true, .keeps_doubles = true}, writePlain};
  format.opacity_hint = {"linearOpacity", "Set linearOpacity to keep opacities above 1."};
  return format.withMarkedComments();
}

FileFormat compressedFormat(const WriteOptions& /*options*/) {
  FileFormat format{{.name = "compressed PLY", .axes = "RDF", .max_sh_degree = 3}, writeCompressed, 1};
  format.color_range.max_sh = 4;
  format.drift_hint.text =
      "Every 256 splats share one grid, which a distant splat makes coarser. Crop distant splats, or write SOG or PLY.";
  return format.withMarkedComments();
}

}  // namespace splatpack::ply
