#pragma once

#include <string>
#include <vector>

#include "formats/sog/index_writer.hpp"

namespace splatpack::sog {

/// The index of a published site: the `data` of its `scene.json`, and the branches that this names. docs/site-format.md
/// describes both.
class SiteIndex {
 public:
  /// Divides each level into pieces, each with enough leaves to hold about `piece_splats` splats. `counts` is indexed
  /// by level, and then by leaf. The number of leaves is a power of two.
  SiteIndex(std::vector<std::vector<uint64_t>> counts, uint64_t piece_splats);

  /// The pieces that have splats.
  const std::vector<Part>& parts() const { return parts_; }
  /// Records a piece that has been written, and the bounds of each of its leaves.
  void add(const Part& part, std::string hash, std::span<const Bounds> bounds);

  /// The JSON of each branch. A small scene has none.
  std::vector<std::string> describeBranches() const;
  /// The members of `data`, given the hash of each branch.
  std::string describeRoot(const std::vector<std::string>& branch_hashes) const;

 private:
  struct Level {
    std::vector<uint64_t> counts;
    size_t piece_leaves = 1;
    /// Empty for a piece with no splats.
    std::vector<std::string> hashes{};
  };

  size_t branchLeaves() const;
  std::string describeTable(size_t first, size_t count, size_t node_leaves, bool is_root) const;

  std::vector<Level> levels_;
  std::vector<Bounds> bounds_;
  std::vector<Part> parts_;
};

}  // namespace splatpack::sog
