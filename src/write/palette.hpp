#pragma once

#include "write/centre_index.hpp"
#include "write/store.hpp"

namespace splatpack {

/// A palette of SH vectors by k-means, in time proportional to the number of splats.
///
/// Bisecting a sample gives the first centres, and rounds of Lloyd's method through a `CentreIndex` improve them. Then
/// each splat takes its nearest, and each entry becomes the mean of its splats. Nothing is random.
class Palette {
 public:
  /// For the splats `ids`, at least one, of a store that holds f16 SH. Both must outlast the palette.
  Status open(const SplatStore& store, std::span<const uint32_t> ids, size_t most_entries);

  /// Does a part of the work, short enough that the caller can stay responsive. True while more is left.
  Result<bool> step();

  /// Less than was asked for if there are fewer different vectors.
  size_t size() const { return used_.size(); }
  /// In the order of a block's row.
  std::span<const float> entry(size_t label) const { return {means_.row(used_[label]), values_}; }
  /// One for each of `ids`.
  std::span<const uint32_t> labels() const { return labels_.span(); }

 private:
  Float4 loadSh(uint32_t id, size_t column) const;
  void quantize(uint32_t id, int16_t* row) const;
  Status seed();
  Status refine();
  Status labelOthers();
  Status finish();

  const SplatStore* store_ = nullptr;
  std::span<const uint32_t> ids_;
  size_t values_ = 0;
  size_t most_entries_ = 0;
  /// From SH values to the integers of `Vectors`.
  float unit_ = 1;

  Vectors sample_;
  Buffer<uint32_t> sample_labels_;
  Vectors centres_;
  CentreIndex index_;
  int rounds_left_ = 0;
  /// How many points the current round, or the final labelling, has dealt with.
  size_t done_ = 0;

  Buffer<uint32_t> labels_;
  Means means_;
  Buffer<uint32_t> used_;
};

}  // namespace splatpack
