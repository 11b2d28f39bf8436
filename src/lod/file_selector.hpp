#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/buffer.hpp"

namespace splatpack::lod {

/// Gives a buffer room for `count` elements, and keeps the room that it has if that fails. The content may be lost.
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
  /// It is fetched whatever the selection, because it has the coarsest level of a leaf that is to be drawn.
  bool required;
  /// Whether it has arrived, and whether the last choice wanted it.
  bool ready;
  bool wanted;

  /// The leaves that would be drawn from it.
  uint32_t users;
  /// The selector's own: one more than the index of its last offer.
  uint32_t last_offer;
};

/// A file is fetched and held whole, for however few of its leaves. This picks the files that remove the most error
/// for their size, so that leaves settle on levels which they can share, and memory follows the budget.
class FileSelector {
 public:
  /// A leaf at one level: its error, and its splats.
  struct Option {
    float error;
    float splats;
  };

  struct Limits {
    /// The splats that the leaves may draw together, and that the files may hold beside the required ones.
    float drawn;
    float held;
    /// The error that the last splat would remove if every file were allowed.
    float splat_price;
  };

  /// Takes room for so many leaves, and levels of leaves, so that nothing later can fail.
  Status reserve(uint64_t leaves, uint64_t offers);

  /// Begins a leaf, with what it draws if no file is selected.
  void addLeaf(Option base);
  /// A finer level of the last leaf, which `file` holds.
  void addOffer(File& file, Option option);

  /// Sets `allowed` on each file that has an offer, and forgets the leaves.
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
    /// As `File::last_offer`, for the one before it in the same file.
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
  /// A heap of files: the bits of a merit, and then an index into `files_`.
  std::vector<uint64_t> queue_;
};

}  // namespace splatpack::lod
