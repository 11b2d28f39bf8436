#pragma once

#include "scene/row_store.hpp"

namespace splatpack {

/// The position and the splat size of a double-precision scene, estimated from its first splats.
struct Anchor {
  std::array<double, 3> centre{};
  double splat_size = 0;
};

/// One link in a job's chain: an input, or an operation on other sources. It gives splats one batch at a time.
class Source {
 public:
  virtual ~Source() = default;

  /// The axes that its splats are in.
  std::string axes;
  /// It has no more splats than this.
  uint64_t max_count = 0;
  std::optional<Anchor> anchor;
  /// What has been subtracted from its positions, so that floats can hold them.
  std::array<double, 3> shift{};

  /// The number of its splats, if that is known without a pass. It is asked after `start`.
  virtual std::optional<uint64_t> count() const = 0;
  virtual bool canRepeat() const = 0;
  /// Whether a pass reads no file, and so costs little.
  virtual bool isInMemory() const = 0;
  /// Is called before the first batch if `start` will be called again.
  virtual void expectSecondPass() = 0;

  /// Begins a pass.
  virtual Task<> start() = 0;
  /// Replaces the batch with the next splats, which may be none. False at the end.
  virtual Task<bool> next(Batch& batch) = 0;
};

using SourcePtr = std::unique_ptr<Source>;

/// Sources in the same axes, one after another. Each batch is marked with the number of its source.
SourcePtr concatenate(std::vector<SourcePtr> sources);

/// Gives the rows of a store as batches.
class RowReader {
 public:
  /// If `frees` is true, the store's rows are freed as they are read.
  RowReader(RowStore& store, bool frees) : store_(&store), frees_(frees) {}

  /// False at the end.
  Result<bool> next(Batch& batch);

 private:
  RowStore* store_;
  bool frees_;
  uint64_t done_ = 0;
  Buffer<uint8_t> rows_;
};

}  // namespace splatpack
