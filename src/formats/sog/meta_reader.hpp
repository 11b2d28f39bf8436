#pragma once

#include "formats/sog/blind.hpp"
#include "formats/sog/reader.hpp"
#include "read/json.hpp"
#include "scene/row_store.hpp"

namespace splatpack::sog {

/// A `meta.json` of any version, brought to one form.
struct Meta {
  int version = 0;
  uint64_t count = 0;
  Traits traits;
  Tables tables{};
  /// In the order of `Reader::Image`. The labels are there only if it has a palette.
  std::vector<std::string> images;
  std::string centroids;
  BlindLayout blind;
  std::vector<std::string> blind_images;
  /// Older files leave these two to the size of the centroids' image.
  std::optional<int> sh_degree;
  std::optional<uint64_t> palette_size;

  int maxShDegree() const { return version < 3 ? 3 : kMaxDegree; }
  uint64_t maxPaletteSize() const { return version < 3 ? 65536 : kMaxPaletteEntries; }
};

Task<Meta> readMeta(const JsonValue& json);

/// A `lod-meta.json`, or the index of a published site.
struct LodIndex {
  std::vector<std::string> files;
  /// A file, or empty.
  std::string environment;
  /// By level, and then by file: its splats there, in rising order.
  std::vector<std::vector<Extents>> extents;
};

Task<LodIndex> readIndex(const JsonValue& json);

/// Reads a `scene.json`. `read_branch` gives the JSON of a file that this names.
Task<LodIndex> readSiteIndex(const JsonValue& json, std::function<Task<JsonValue>(std::string)> read_branch);

/// What an index says of the whole scene outranks what one of its files says.
void applyIndexTraits(const JsonValue& json, Traits& traits);

}  // namespace splatpack::sog
