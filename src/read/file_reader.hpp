#pragma once

#include <functional>

#include "read/input_file.hpp"
#include "scene/row_store.hpp"
#include "splat/windowed_reader.hpp"
#include "splatpack/read_options.hpp"

namespace splatpack {

/// What the reader of any type of file is opened with.
struct FileRequest {
  InputFile file;
  ReadOptions options;
  uint64_t max_splats = UINT64_MAX;
  std::function<void(Error)> warn;
};

/// The reader of one type of file, which commits its splats to a sink.
class FileReader : public Reader {
 public:
  explicit FileReader(FileRequest request) : request_(std::move(request)) {}

  /// Reads enough of the file to fill in `info`.
  Task<> open();
  Task<bool> next(const BatchFormat& format, Batch& batch) override;

 protected:
  /// Fills in all of `info_` except its name.
  virtual Task<> readHeader() = 0;
  /// Commits up to a window of splats to a sink that was just collected. False at the end.
  virtual Task<bool> commitNext(SplatSink& sink) = 0;

  /// Fails if a count exceeds the user's limit. Call it before allocating memory for that many splats.
  Task<> limitSplats(uint64_t count) const;

  FileRequest request_;

 private:
  std::optional<SplatSink> sink_;
};

/// A file whose splats lie in sections, each of arrays that a `WindowedReader` decodes.
class SectionedReader : public FileReader {
 public:
  using FileReader::FileReader;

 protected:
  struct Section {
    WindowedReader* reader = nullptr;
    /// One array for each of the reader's windows, covering all of `extents`. They stay valid until the next section is
    /// opened.
    std::vector<Bytes> arrays;
    Extents extents;
  };

  /// Opens a section. After the last section, it returns one with no reader.
  virtual Task<Section> openSection(size_t index) = 0;
  /// Fills any windows that have no array, for the next `count` splats.
  virtual Status prepareBatch(size_t /*count*/) { return {}; }

 private:
  Task<bool> commitNext(SplatSink& sink) final;

  Section section_;
  size_t next_section_ = 0;
  size_t extent_ = 0;
};

}  // namespace splatpack
