#include "formats/sog/meta_reader.hpp"

#include <cfloat>
#include <cmath>

#include "formats/sog/writer.hpp"
#include "scene/comments.hpp"

namespace splatpack::sog {
namespace {

using Numbers = std::vector<double>;
constexpr size_t kCodes = 256;

Task<Numbers> readCodebook(JsonValue codebook) {
  // JSON has no -∞, so some writers put null first. Like PlayCanvas, replace it with a value one mean step below the
  // second entry.
  if (codebook.items.size() == kCodes && !codebook.items[0]) {
    const double next = codebook.items[1].number;
    codebook.items[0].kind = JsonValue::kNumber;
    codebook.items[0].number = next + (next - codebook.items.back().number) / 255;
  }
  co_return co_await codebook.numbers("codebook", kCodes);
}

Task<Numbers> readBounds(const JsonValue& group, const char* key, size_t channels) {
  if (group[key].kind == JsonValue::kNumber) co_return Numbers(channels, group[key].number);
  co_return co_await group[key].numbers(key, channels);
}

/// Reads the table that decodes each channel's bytes. Version 1 gives bounds, and later versions give one shared
/// codebook.
Task<std::vector<Numbers>> readTables(const JsonValue& group, int version, size_t channels) {
  if (version > 1) co_return std::vector<Numbers>(channels, co_await readCodebook(group["codebook"]));
  const Numbers mins = co_await readBounds(group, "mins", channels);
  const Numbers maxs = co_await readBounds(group, "maxs", channels);
  std::vector<Numbers> tables(channels, Numbers(kCodes));
  for (size_t c = 0; c < channels; ++c) {
    for (size_t i = 0; i < kCodes; ++i) tables[c][i] = mins[c] + (maxs[c] - mins[c]) * static_cast<double>(i) / 255;
  }
  co_return tables;
}

Task<> addFiles(const JsonValue& group, size_t count, std::vector<std::string>& names) {
  const std::vector<std::string> files = group["files"].strings();
  if (files.size() < count) co_await fail(badProperty(group["files"], "files", "a list of file names"));
  names.insert(names.end(), files.begin(), files.begin() + static_cast<ptrdiff_t>(count));
}

Task<> readAllTables(const JsonValue& json, ParsedMeta& meta) {
  const std::vector<Numbers> scales = co_await readTables(json["scales"], meta.version, 3);
  const std::vector<Numbers> colors = co_await readTables(json["sh0"], meta.version, 4);
  std::vector<Numbers> sh(1, Numbers(kCodes));
  if (json["shN"]) sh = co_await readTables(json["shN"], meta.version, 1);
  const auto narrow = [](double value) { return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX)); };
  for (size_t i = 0; i < kCodes; ++i) {
    for (size_t c = 0; c < 3; ++c) {
      meta.tables.log_scale[c][i] = narrow(scales[c][i]);
      meta.tables.color[c][i] = narrow(0.5 + 0.28209479177387814 * colors[c][i]);
    }
    const auto code = static_cast<double>(i);
    const double opacities[] = {1 / (1 + std::exp(-colors[3][i])), code / 255, std::pow(code / kUnitAlphaCode, 2)};
    meta.tables.opacity[i] = narrow(opacities[meta.version - 1]);
    meta.tables.sh[i] = narrow(sh[0][i]);
  }
  const Numbers mins = co_await json["means"]["mins"].numbers("means.mins", 3);
  const Numbers maxs = co_await json["means"]["maxs"].numbers("means.maxs", 3);
  std::ranges::copy(mins, meta.tables.min_position.begin());
  std::ranges::copy(maxs, meta.tables.max_position.begin());
}

Task<> readLeaf(const JsonValue& lods, LodIndex& index) {
  for (size_t level = 0; level < index.extents.size(); ++level) {
    const JsonValue& run = lods.kind == JsonValue::kArray ? lods.item(level) : lods[text({level})];
    if (!run) continue;
    const uint64_t count = co_await run["count"].count("a leaf's count");
    if (count == 0) continue;
    const uint64_t offset = co_await run["offset"].countOr(0, "a leaf's offset");
    const uint64_t file = co_await run["file"].count("a leaf's file");
    if (file >= index.files.size()) {
      co_await fail(code::kInvalidReference, "A leaf refers to file ", file, ", but the index names ",
                    index.files.size(), ".");
    }
    index.extents[level][file].push_back({offset, count});
  }
}

/// Adds the pieces that a site's root or one of its branches names. `leaves` is the number of leaves that the table
/// covers.
Task<> readSiteTable(const JsonValue& table, uint64_t leaves, const JsonValue& piece_leaves, LodIndex& index) {
  for (size_t level = 0; level < index.extents.size(); ++level) {
    const std::vector<JsonValue>& hashes = table["pieces"].item(level).items;
    const std::vector<JsonValue>& counts = table["counts"].item(level).items;
    if (hashes.empty()) continue;
    const uint64_t each = co_await piece_leaves.item(level).count("pieceLeaves");
    if (hashes.size() * each != leaves || counts.empty() || counts.size() % hashes.size() != 0) {
      co_await fail(code::kInvalidProperty, "The site's index is damaged: its pieces do not match its leaves.");
    }
    const size_t nodes = counts.size() / hashes.size();
    for (size_t piece = 0; piece < hashes.size(); ++piece) {
      uint64_t count = 0;
      for (const JsonValue& node : std::span(counts).subspan(piece * nodes, nodes))
        count += co_await node.count("counts");
      if (count == 0) continue;
      index.extents[level].resize(index.files.size());
      index.extents[level].emplace_back(1, Extent{0, count});
      index.files.push_back(text({"scene/", level, "-", hashes[piece].string, ".bin"}));
    }
  }
}

Task<> expectVersion(uint64_t version, const char* what) {
  if (version != 1)
    co_await fail(code::kUnsupportedVersion, what, " is version ", version, ", and splatpack reads version 1.");
}

constexpr uint64_t kMaxLevels = 64;

}  // namespace

Task<ParsedMeta> readMeta(const JsonValue& json) {
  ParsedMeta meta;
  const uint64_t version = co_await json["version"].countOr(1, "version");
  if (version < 1 || version > 3) {
    co_await fail(code::kUnsupportedVersion, "The file is SOG version ", version,
                  ", and splatpack reads versions 1 to 3.");
  }
  meta.version = static_cast<int>(version);
  meta.count = co_await (version > 1 ? json["count"] : json["means"]["shape"].item(0)).count("count");
  const JsonValue& encoding = json["quats"]["encoding"];
  if (encoding && encoding.string != "quaternion_packed") {
    co_await fail(code::kUnsupportedFeature, "Only rotations that are encoded as quaternion_packed are supported.");
  }
  meta.traits = traitsFromComments(json["comments"].strings());
  meta.traits.antialiased = json["model"].string == "antialiased" || json["antialias"].number == 1;
  meta.traits.extras = json["extras"].string;
  co_await readAllTables(json, meta);
  co_await addFiles(json["means"], 2, meta.images);
  co_await addFiles(json["quats"], 1, meta.images);
  co_await addFiles(json["scales"], 1, meta.images);
  co_await addFiles(json["sh0"], 1, meta.images);
  for (const JsonValue& image : json["blind"].items) {
    meta.blind_images.push_back(image["files"].item(0).string);
    std::vector<BlindField>& fields = meta.blind.emplace_back();
    for (const JsonValue& field : image["fields"].items) {
      fields.push_back({field["name"].string, field["type"].string});
      if (field["range"]) fields.back().range = {field["range"].item(0).number, field["range"].item(1).number};
    }
  }

  const JsonValue& palette = json["shN"];
  if (!palette) {
    meta.sh_degree = 0;
    co_return meta;
  }
  std::vector<std::string> names;
  co_await addFiles(palette, 2, names);
  meta.centroids = names[0];
  meta.images.push_back(names[1]);
  if (palette["bands"]) meta.sh_degree = co_await palette["bands"].count("shN.bands", meta.maxShDegree());
  if (palette["count"]) meta.palette_size = co_await palette["count"].count("shN.count", meta.maxPaletteSize());
  co_return meta;
}

Task<LodIndex> readIndex(const JsonValue& json) {
  const uint64_t version = co_await json["version"].countOr(1, "version");
  co_await expectVersion(version, "The LOD index");
  LodIndex index;
  index.files = json["filenames"].strings();
  if (index.files.size() != json["filenames"].items.size() || !json["filenames"]) {
    co_await fail(badProperty(json["filenames"], "filenames", "a list of file names"));
  }
  if (!json["tree"]) co_await fail(badProperty(json["tree"], "tree", "an object"));
  index.environment = json["environment"].string;
  const uint64_t levels = co_await json["lodLevels"].count("lodLevels", kMaxLevels);
  index.extents.resize(levels, std::vector<Extents>(index.files.size()));
  for (std::vector<const JsonValue*> nodes(1, &json["tree"]); !nodes.empty();) {
    const JsonValue& node = *nodes.back();
    nodes.pop_back();
    if (node["lods"]) {
      co_await readLeaf(node["lods"], index);
    } else {
      for (const JsonValue& child : node["children"].items) nodes.push_back(&child);
    }
  }
  for (std::vector<Extents>& level : index.extents) {
    for (Extents& extents : level) std::ranges::stable_sort(extents, {}, &Extent::first);
  }
  co_return index;
}

Task<LodIndex> readSiteIndex(const JsonValue& json, std::function<Task<JsonValue>(std::string)> read_branch) {
  const uint64_t version = co_await json["splatpack"].count("splatpack");
  co_await expectVersion(version, "The site");
  const JsonValue& data = json["data"];
  const JsonValue& piece_leaves = data["pieceLeaves"];
  if (piece_leaves.items.empty() || piece_leaves.items.size() > kMaxLevels) {
    co_await fail(badProperty(piece_leaves, "pieceLeaves", "a number for each level"));
  }
  const uint64_t leaves = co_await data["leaves"].count("leaves");
  LodIndex index;
  index.extents.resize(piece_leaves.items.size());
  if (data["environment"]) index.environment = text({"scene/env-", data["environment"].string, ".bin"});
  co_await readSiteTable(data, leaves, piece_leaves, index);
  const std::vector<std::string> branches = data["branches"].strings();
  for (size_t i = 0; i < branches.size(); ++i) {
    const std::string name = text({"scene/branch", i, "-", branches[i], ".json"});
    const JsonValue branch = co_await read_branch(name);
    co_await readSiteTable(branch, leaves / branches.size(), piece_leaves, index);
  }
  for (std::vector<Extents>& level : index.extents) level.resize(index.files.size());
  co_return index;
}

void applyIndexTraits(const JsonValue& json, Traits& traits) {
  const std::vector<std::string> comments = json["comments"].strings();
  for (const std::string& comment : comments) applyComment(comment, traits);
  if (!comments.empty()) traits.comments = comments;
  if (json["model"].kind == JsonValue::kString) traits.antialiased = json["model"].string == "antialiased";
  if (!json["extras"].string.empty()) traits.extras = json["extras"].string;
}

}  // namespace splatpack::sog
