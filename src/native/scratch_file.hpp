#pragma once

#include <filesystem>
#include <fstream>

#include "core/bytes.hpp"
#include "core/result.hpp"

namespace splatpack {

/// A part of a file's name that no other run will choose.
std::string uniqueName();

/// A file in the system's temporary folder, which is made when it is first needed. One thread uses it.
class ScratchFile {
 public:
  ~ScratchFile();

  /// Gives the offset at which the bytes now lie.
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
