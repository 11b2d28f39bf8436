#pragma once

#include <algorithm>
#include <deque>

#include "scene/source.hpp"

namespace splatpack {

/// The inputs of one job. It merges their metadata, and provides a source for each.
class Inputs {
 public:
  explicit Inputs(Context& context) : context_(context), progress_(context.progress.addReading()) {}

  /// Opens the host's input with this number, and appends it to the list.
  Task<> open(size_t number, LevelChoice level);
  void clear() { entries_.clear(); }

  size_t size() const { return entries_.size(); }
  const InputInfo& info(size_t index) const { return entries_[index].info; }

  /// Returns the first input's axes, with the comments of all inputs. The result has linear colour, or is antialiased,
  /// only if every input is.
  Traits mergeTraits() const;
  /// Whether `test` holds for the `InputInfo` of any.
  template <typename Test>
  bool any(const Test& test) const {
    return std::ranges::any_of(entries_, test, &Entry::info);
  }
  /// Returns the extra columns of all inputs. Each gets a type that can hold its values from every input.
  std::vector<ExtraColumn> mergeColumns() const;

  /// Warns about written columns that some inputs lack, or whose values are rounded.
  void warnOfChangedColumns(std::span<const ExtraColumn> columns) const;
  /// Warns about input data that no output file can hold, such as meshes.
  void warnOfLeftBehind() const;
  /// Whether an input that has been read has normals that are not zero.
  bool hasNormals() const { return has_normals_; }

  /// Returns the source of an input. This object and `format` must outlive it.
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
