#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "core/task.hpp"
#include "scene/progress.hpp"
#include "scene/reader.hpp"

namespace splatpack {

/// Bytes that the host keeps, outside a WASM heap. Destroying the blob frees them.
class Blob {
 public:
  explicit Blob(size_t size) : size_(size) {}
  virtual ~Blob() = default;

  size_t size() const { return size_; }
  /// Fills `out`, which does not reach past the end.
  virtual Status read(size_t offset, MutableBytes out) const = 0;
  /// Moves the bytes to a temporary file, if the host has a disk. The blob may then only be read.
  virtual Status spill() = 0;

 private:
  size_t size_;
};

using BlobPtr = std::unique_ptr<Blob>;
using Blobs = std::vector<BlobPtr>;

/// A compression method that the host provides through a library.
struct Codec {
  enum Kind { kGzip, kZlib, kZstd, kLosslessWebp, kLossyWebp };

  explicit Codec(Kind codec = kGzip, int value = 0) : kind(codec), setting(value) {}

  Kind kind;
  /// For zstd its level, and for WebP the width of the RGBA image.
  int setting;
};

/// All that the pipeline needs from outside: JavaScript's host in a WASM module, or threads and files natively.
/// Every call comes from one thread, and the host resumes tasks on that thread.
class Host {
 public:
  virtual ~Host() = default;

  /// Opens the input with this number. `pass` is 1 when it is opened again for a second pass, and otherwise 0.
  virtual Task<std::unique_ptr<Reader>> open(size_t input, LevelChoice level, int pass) = 0;
  /// Says that the inputs will be read twice.
  virtual void expectSecondPass() {}

  /// Appends to the main file if `path` is empty. Otherwise it writes a whole file, relative to the main file's folder.
  virtual Task<> write(std::string path, Blobs bytes) = 0;

  /// Copies bytes into a blob.
  virtual Result<BlobPtr> keep(Bytes bytes) = 0;
  /// Compresses bytes. For an image codec, the result is exactly one blob.
  virtual Task<Blobs> compress(Codec codec, Blobs bytes, Progress progress) = 0;

  /// Runs a task of `TaskTable`, on another thread if `in_worker`. A task has a host of its own, without inputs,
  /// outputs or workers. The part of its name before the dot is its WASM module.
  virtual Task<Blobs> runTask(const char* name, Blobs arguments, bool in_worker, Progress progress) = 0;

  /// Says that tasks of this module will soon be run in this many workers.
  virtual void prepareWorkers(const char* /*module*/, size_t /*count*/) {}

  /// Long loops await this, so that the host can yield its thread or cancel the job.
  virtual Task<> pause() = 0;

  virtual void warn(const Error& warning) = 0;
  virtual void report(const ProgressReport& progress) = 0;
};

}  // namespace splatpack
