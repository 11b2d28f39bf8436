#pragma once

#include <algorithm>
#include <deque>

#include "scene/source.hpp"

namespace splatpack {

/// The inputs of one job: what they are together, and a source for each.
class Inputs {
 public:
  explicit Inputs(Context& context) : context_(context), progress_(context.progress.addReading()) {}

  /// Opens the host's input with this number, as the next of these.
  Task<> open(size_t number, LevelChoice level);
  void clear() { entries_.clear(); }

  size_t size() const { return entries_.size(); }
  const InputInfo& info(size_t index) const { return entries_[index].info; }

  /// The first input's axes, with the comments of all. It is linear in colour, or antialiased, only if all are.
  Traits mergeTraits() const;
  /// Whether `test` holds for the `InputInfo` of any.
  template <typename Test>
  bool any(const Test& test) const {
    return std::ranges::any_of(entries_, test, &Entry::info);
  }
  /// The extra columns of all, each in a type that holds its values in every one.
  std::vector<ExtraColumn> mergeColumns() const;

  /// Warns of what the columns that are written do not say as their inputs did.
  void warnOfChangedColumns(std::span<const ExtraColumn> columns) const;
  /// Names what the inputs have that no file of ours will.
  void warnOfLeftBehind() const;
  /// Whether an input that has been read has normals that are not zero.
  bool hasNormals() const { return has_normals_; }

  /// Both this and `format` must outlive the source.
  Task<SourcePtr> source(size_t index, const BatchFormat& format);

 private:
  class InputSource;

  struct Entry {
    size_t number;
    LevelChoice level;
    InputInfo info;
    /// Null once it has been read to its end.
    std::unique_ptr<Reader> reader;
  };

  Context& context_;
  std::deque<Entry> entries_;
  Progress progress_;
  /// Splats that are read twice count twice.
  uint64_t splats_read_ = 0;
  uint64_t splats_to_read_ = 0;
  bool has_normals_ = false;
};

}  // namespace splatpack
