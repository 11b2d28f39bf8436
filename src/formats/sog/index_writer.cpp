#include "formats/sog/index_writer.hpp"

#include <numeric>

#include "core/json_text.hpp"

namespace splatpack::sog {
namespace {

JsonObject nodeWithin(const Bounds& bounds) {
  return JsonObject().add("bound",
                          JsonObject().add("min", JsonText::array(bounds.min)).add("max", JsonText::array(bounds.max)));
}

}  // namespace

void unite(const Bounds& other, Bounds& bounds) {
  for (size_t axis = 0; axis < 3; ++axis) {
    bounds.min[axis] = std::min(bounds.min[axis], other.min[axis]);
    bounds.max[axis] = std::max(bounds.max[axis], other.max[axis]);
  }
}

struct IndexWriter::Node {
  Bounds bounds;
  JsonObject json;
};

IndexWriter::IndexWriter(std::vector<std::vector<uint64_t>> counts, uint64_t file_splats) : leaves_(counts[0].size()) {
  for (size_t level = 0; level < counts.size(); ++level) {
    const uint64_t total =
        level_counts_.emplace_back(std::accumulate(counts[level].begin(), counts[level].end(), uint64_t{0}));
    const uint64_t wanted_files = roundUp(total, file_splats) / file_splats;
    const size_t first_file = files_.size();
    for (size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      const uint64_t count = counts[level][leaf];
      if (count == 0) continue;
      const bool fits = files_.size() > first_file && files_.back().count * wanted_files < total &&
                        files_.back().count + count <= file_splats;
      if (!fits) files_.push_back({text({level, "_", files_.size() - first_file}), {}, level});
      Part& file = files_.back();
      leaves_[leaf].runs.push_back({level, files_.size() - 1, file.count, count});
      file.leaves.push_back(leaf);
      file.count += count;
    }
  }
}

void IndexWriter::add(const Part& file, std::span<const Bounds> bounds) {
  for (size_t i = 0; i < bounds.size(); ++i) unite(bounds[i], leaves_[file.leaves[i]].bounds);
}

/// Leaves with no splats are left out.
std::optional<IndexWriter::Node> IndexWriter::describeLeaves(std::span<const Leaf> leaves) {
  if (leaves.size() == 1) {
    if (leaves[0].runs.empty()) return std::nullopt;
    JsonObject lods;
    for (const auto& [level, file, offset, count] : leaves[0].runs) {
      lods.add(text({level}), JsonObject().add("file", file).add("offset", offset).add("count", count));
    }
    return Node{leaves[0].bounds, nodeWithin(leaves[0].bounds).add("lods", lods)};
  }
  std::optional<Node> left = describeLeaves(leaves.first(leaves.size() / 2));
  std::optional<Node> right = describeLeaves(leaves.last(leaves.size() / 2));
  if (!left || !right) return left ? left : right;
  unite(right->bounds, left->bounds);
  return Node{left->bounds,
              nodeWithin(left->bounds).add("children", JsonText::array(std::array{left->json, right->json}))};
}

std::string IndexWriter::describe(bool has_environment, const std::string& trait_members) const {
  std::vector<std::string> paths;
  for (const Part& file : files_) paths.push_back(file.name + "/meta.json");
  JsonObject index;
  index.add("version", 1).add("asset", JsonObject().add("generator", "splatpack"));
  index.add("count", std::accumulate(level_counts_.begin(), level_counts_.end(), uint64_t{0}));
  index.add("counts", JsonText::array(level_counts_)).add("lodLevels", level_counts_.size());
  if (has_environment) index.add("environment", "env/meta.json");
  index.add("filenames", JsonText::array(paths)).add("tree", describeLeaves(leaves_)->json);
  return JsonText(index.addMembers(trait_members)).str();
}

}  // namespace splatpack::sog
