#pragma once

#include <filesystem>
#include <fstream>

#include "core/buffer.hpp"
#include "core/bytes.hpp"
#include "core/task.hpp"

// This folder has the code that the native file readers share. In WASM, the JavaScript loaders do this work. These
// tasks never suspend, and are tasks only so that `co_await` passes errors on.
namespace splatpack {

std::string toUtf8(const std::filesystem::path& path);

/// The error of a file that ends before `what` does.
Error truncated(const char* what);

/// A local file, read from front to back.
class InputFile {
 public:
  static Task<InputFile> open(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  uint64_t size() const { return size_; }
  uint64_t left() const { return size_ - offset_; }

  /// Fills `out`, or as much of it as the file has left, and says how much that was.
  Task<size_t> read(MutableBytes out);
  /// The next bytes, up to `max_count`, without consuming them.
  Task<Buffer<uint8_t>> peek(size_t max_count);
  /// Reads exactly `count` bytes. `what` names them in the error if the file is too short.
  Task<Buffer<uint8_t>> take(uint64_t count, const char* what);
  Task<Buffer<uint8_t>> rest() { return take(left(), "its content"); }

  /// Opens a file that this file refers to. After links are resolved, it must lie under this file's folder.
  Task<InputFile> companion(std::string uri) const;

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  uint64_t size_ = 0;
  uint64_t offset_ = 0;
};

/// Removes the first `count` bytes of `bytes`, and gives them.
Expected<Bytes> takeBytes(Bytes& bytes, uint64_t count, const char* what);

}  // namespace splatpack
