#pragma once

#include <filesystem>
#include <fstream>

#include "core/bytes.hpp"
#include "core/result.hpp"

namespace splatpack {

/// Returns a random string for a file name, which no other run will choose.
std::string uniqueName();

/// A file in the system's temporary folder, which is made when it is first needed. One thread uses it.
class ScratchFile {
 public:
  ~ScratchFile();

  /// Appends bytes, and returns their offset in the file.
  Result<uint64_t> append(Bytes bytes);
  Status read(uint64_t offset, MutableBytes out);

 private:
  void open();
  Status status() const;

  std::filesystem::path folder_;
  std::fstream stream_;
  uint64_t size_ = 0;
};

}  // namespace splatpack
