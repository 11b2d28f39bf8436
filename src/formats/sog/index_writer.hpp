#pragma once

#include <string>
#include <vector>

#include "splat/sanitize.hpp"

namespace splatpack::sog {

/// One SOG of a streamed scene. It holds consecutive whole leaves of one level. The environment's part has no leaves.
struct Part {
  /// In a streamed SOG, such as "2_0": the level, and the file's number within that.
  std::string name{};
  std::vector<size_t> leaves{};
  size_t level = 0;
  uint64_t count = 0;

  bool isEnvironment() const { return leaves.empty(); }
};

/// Widens `bounds` to hold `other`.
void unite(const Bounds& other, Bounds& bounds);

/// The `lod-meta.json` of a streamed SOG: which file has each leaf's splats, and the tree over the leaves.
class IndexWriter {
 public:
  /// Divides each level's leaves among files of about equal size. `counts` is indexed by level, and then by leaf. The
  /// number of leaves is a power of two.
  IndexWriter(std::vector<std::vector<uint64_t>> counts, uint64_t file_splats);

  const std::vector<Part>& files() const { return files_; }
  /// Records the bounds of each leaf of a file.
  void add(const Part& file, std::span<const Bounds> bounds);

  std::string describe(bool has_environment, const std::string& trait_members) const;

 private:
  struct Run {
    size_t level, file;
    uint64_t offset, count;
  };
  struct Leaf {
    Bounds bounds;
    std::vector<Run> runs;
  };
  struct Node;

  static std::optional<Node> describeLeaves(std::span<const Leaf> leaves);

  std::vector<Part> files_;
  std::vector<Leaf> leaves_;
  std::vector<uint64_t> level_counts_;
};

}  // namespace splatpack::sog
