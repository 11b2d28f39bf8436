#include "formats/voxel/writer.hpp"

#include <bit>

#include "core/json_text.hpp"

namespace splatpack::voxel {
namespace {

using survey::VoxelGrid;
using survey::VoxelRun;

constexpr int kLeafSide = survey::GridShape::kBlockSide;
constexpr uint32_t kSolidLeaf = 0xFF000000;
/// A node has this many bits for the index of its first child, or of its mask.
constexpr int kIndexBits = 24;

enum class Content { kEmpty, kSolid, kMixed };

/// A node of the octree, identified by its minimum corner.
struct Cube {
  std::array<int, 3> corner{};
  Content content = Content::kMixed;
};

/// What lies beyond the grid is empty, as the format requires.
Content contentOf(const VoxelGrid& grid, const std::array<int, 3>& corner, int side) {
  const auto [left, bottom, front] = corner;
  const std::array<int, 3>& size = grid.shape().size;
  bool has_empty = left + side > size[0] || front + side > size[2];
  bool has_solid = false;
  for (int z = front; z < std::min(front + side, size[2]); ++z) {
    for (int x = left; x < std::min(left + side, size[0]); ++x) {
      bool is_full = false;
      for (const VoxelRun& run : grid.column(x, z)) {
        has_solid |= run.bottom < bottom + side && run.top > bottom;
        is_full |= run.bottom <= bottom && run.top >= bottom + side;
      }
      has_empty |= !is_full;
      if (has_solid && has_empty) return Content::kMixed;
    }
  }
  return has_solid ? Content::kSolid : Content::kEmpty;
}

uint64_t maskOf(const VoxelGrid& grid, const std::array<int, 3>& corner) {
  uint64_t mask = 0;
  for (int bit = 0; bit < 64; ++bit) {
    mask |= uint64_t{grid.isSolid(corner[0] + (bit & 3), corner[1] + (bit >> 2 & 3), corner[2] + (bit >> 4))} << bit;
  }
  return mask;
}

JsonText toJson(const survey::Box& box) {
  return JsonObject().add("min", JsonText::array(box.min)).add("max", JsonText::array(box.max));
}

}  // namespace

Result<Files> write(const VoxelGrid& grid, const survey::Box& scene_bounds) {
  const survey::GridShape& shape = grid.shape();
  const int root_side =
      static_cast<int>(std::bit_ceil<unsigned>(std::max(2 * kLeafSide, std::ranges::max(shape.size))));
  std::vector<uint32_t> nodes;
  std::vector<uint32_t> masks;
  size_t interior_count = 0;

  // Breadth first, so that the children of a node are side by side.
  std::vector<Cube> level{{{}, contentOf(grid, {}, root_side)}};
  if (level[0].content == Content::kEmpty) level.clear();
  for (int side = root_side; !level.empty(); side /= 2) {
    const size_t level_end = nodes.size() + level.size();
    std::vector<Cube> children;
    for (const auto& [corner, content] : level) {
      if (content == Content::kSolid) {
        nodes.push_back(kSolidLeaf);
      } else if (side == kLeafSide) {
        const uint64_t mask = maskOf(grid, corner);
        nodes.push_back(static_cast<uint32_t>(masks.size() / 2));
        masks.insert(masks.end(), {static_cast<uint32_t>(mask), static_cast<uint32_t>(mask >> 32)});
      } else {
        auto word = static_cast<uint32_t>(level_end + children.size());
        for (int octant = 0; octant < 8; ++octant) {
          Cube child{corner};
          for (int axis = 0; axis < 3; ++axis) child.corner[axis] += (octant >> axis & 1) * side / 2;
          child.content = contentOf(grid, child.corner, side / 2);
          if (child.content == Content::kEmpty) continue;
          word |= 1U << (kIndexBits + octant);
          children.push_back(child);
        }
        nodes.push_back(word);
        ++interior_count;
      }
    }
    if (level_end + children.size() > size_t{1} << kIndexBits) {
      return Problem{code::kLimitExceeded, "",
                     "The voxels need more than the format's limit of 16,777,216 nodes. Use a larger voxel size."};
    }
    level = std::move(children);
  }

  JsonObject header;
  header.add("version", "1.1").add("asset", JsonObject().add("generator", "splatpack"));
  header.add("gridBounds", toJson(shape.bounds())).add("sceneBounds", toJson(scene_bounds));
  header.add("voxelResolution", shape.voxel_size).add("leafSize", kLeafSide);
  header.add("treeDepth", std::countr_zero<unsigned>(root_side / kLeafSide));
  header.add("numInteriorNodes", interior_count).add("numMixedLeaves", masks.size() / 2);
  header.add("nodeCount", nodes.size()).add("leafDataCount", masks.size());
  nodes.insert(nodes.end(), masks.begin(), masks.end());
  return Files{JsonText(header).str(), std::move(nodes)};
}

}  // namespace splatpack::voxel
