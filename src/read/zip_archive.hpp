#pragma once

#include <array>
#include <vector>

#include "core/buffer.hpp"
#include "core/task.hpp"

namespace splatpack {

/// The files of a ZIP archive that is in memory.
class ZipArchive {
 public:
  static Task<ZipArchive> open(Buffer<uint8_t> bytes);

  /// Returns the path of the least deeply nested file with this lower-case name. An archive of a folder has that folder
  /// at its root.
  std::optional<std::string> findOutermost(std::string_view name) const;
  /// Letter case is ignored. A file of more than `max_bytes` is refused.
  Task<Buffer<uint8_t>> read(std::string path, uint64_t max_bytes) const;

 private:
  struct Entry {
    /// In lower case, with forward slashes.
    std::string path;
    uint16_t flags, method;
    uint32_t checksum;
    /// Its size, its packed size, and the offset of its local header.
    std::array<uint64_t, 3> numbers;
  };

  Buffer<uint8_t> bytes_;
  std::vector<Entry> entries_;
};

}  // namespace splatpack
