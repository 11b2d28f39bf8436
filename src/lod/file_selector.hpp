#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/buffer.hpp"

namespace splatpack::lod {

/// Grows a buffer to at least `count` elements, without preserving its content. If that fails, the buffer is unchanged.
template <typename T>
Status grow(Buffer<T>& buffer, uint64_t count) {
  if (count <= buffer.size()) return {};
  Buffer<T> larger;
  SPLATPACK_TRY(larger.allocate(count));
  buffer = std::move(larger);
  return {};
}

/// One file of a scene. All placements of that scene share it.
struct File {
  uint32_t splats;
  /// Whether leaves may be drawn from it.
  bool allowed;
  /// Whether it must be fetched regardless of the selection, because it has the coarsest level of a leaf that will be
  /// drawn.
  bool required;
  /// Whether it has arrived, and whether the last choice wanted it.
  bool ready;
  bool wanted;

  /// The number of leaves that would be drawn from it.
  uint32_t users;
  /// Used only by the selector: the index of this file's last offer plus one, or zero.
  uint32_t last_offer;
};

/// Selects the files to fetch. A file is fetched and kept whole, even if few of its leaves are drawn. So this picks the
/// files that remove the most error for their size. Leaves then use levels whose files they can share, and memory stays
/// proportional to the budget.
class FileSelector {
 public:
  /// The error and the splat count of a leaf at one level.
  struct Option {
    float error;
    float splats;
  };

  struct Limits {
    /// How many splats the leaves may draw in total, and how many the files may hold in addition to the required files.
    float drawn;
    float held;
    /// The error that the last splat within the budget would remove, if every file were allowed.
    float splat_price;
  };

  /// Allocates memory for this many leaves and offers, so that no later call can fail.
  Status reserve(uint64_t leaves, uint64_t offers);

  /// Adds a leaf. `base` is what it draws if none of its files is selected.
  void addLeaf(Option base);
  /// Offers a finer level for the leaf that was added last. `file` is the file that holds this level.
  void addOffer(File& file, Option option);

  /// Sets `allowed` on each file that has an offer, and clears the leaves and offers.
  void select(Limits limits);

 private:
  struct Leaf {
    Option base;
    Option chosen;
    File* file;
  };

  struct Offer {
    Option option;
    uint32_t leaf;
    /// The index of the same file's previous offer plus one, or zero.
    uint32_t previous;
  };

  float benefit(const File& file, float splat_price) const;
  float selectAt(float splat_price, const Limits& limits);

  Buffer<Leaf> leaves_;
  Buffer<Offer> offers_;
  uint32_t leaf_count_ = 0;
  uint32_t offer_count_ = 0;
  /// What a request costs, in splats.
  float request_splats_ = 1;
  std::vector<File*> files_;
  /// A heap of files. Each entry has the bits of a benefit in its high half, and an index into `files_` in its low
  /// half.
  std::vector<uint64_t> queue_;
};

}  // namespace splatpack::lod
