#pragma once

#include "formats/sog/blind.hpp"
#include "formats/sog/reader.hpp"
#include "read/json.hpp"
#include "scene/row_store.hpp"

namespace splatpack::sog {

/// The content of a `meta.json`, in one form for all versions.
struct ParsedMeta {
  int version = 0;
  uint64_t count = 0;
  Traits traits;
  Tables tables{};
  /// The images' file names, in the order of `Reader::Image`. The labels are present only if the SOG has a palette.
  std::vector<std::string> images;
  std::string centroids;
  BlindLayout blind;
  std::vector<std::string> blind_images;
  /// Older files omit these two. They then follow from the size of the centroid image.
  std::optional<int> sh_degree;
  std::optional<uint64_t> palette_size;

  int maxShDegree() const { return version < 3 ? 3 : kMaxDegree; }
  uint64_t maxPaletteSize() const { return version < 3 ? 65536 : kMaxPaletteEntries; }
};

Task<ParsedMeta> readMeta(const JsonValue& json);

/// A `lod-meta.json`, or the index of a published site.
struct LodIndex {
  std::vector<std::string> files;
  /// The environment's file name. Empty if there is none.
  std::string environment;
  /// The ranges of splats that each level has in each file, in increasing order. It is indexed by level, and then by
  /// file.
  std::vector<std::vector<Extents>> extents;
};

Task<LodIndex> readIndex(const JsonValue& json);

/// Reads a `scene.json`. `read_branch` gives the JSON of a file that this names.
Task<LodIndex> readSiteIndex(const JsonValue& json, std::function<Task<JsonValue>(std::string)> read_branch);

/// Applies the traits in an index. They override those of the index's individual files.
void applyIndexTraits(const JsonValue& json, Traits& traits);

}  // namespace splatpack::sog
